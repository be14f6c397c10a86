// Parses order lines into records, queues them by price, and totals the trades of each trader.
mod support;
use support::*;
use std::collections::{HashMap, VecDeque};
use std::fmt::Write;

struct Order {
    trader: String,
    quantity: usize,
}

fn line(dice: &mut Dice) -> String {
    let mut text = String::from(if dice.below(2) == 0 { "buy," } else { "sell," });
    append_word(&mut text, dice.skewed(3000));
    write!(text, ",{},{}", 100 + dice.below(300), 1 + dice.below(50)).unwrap();
    text
}

// Trades against the orders that wait at one price, and gives what is left of `order`.
fn trade(mut order: Order, waiting: &mut VecDeque<Order>, totals: &mut HashMap<String, usize>) -> Option<Order> {
    while let Some(mut other) = waiting.pop_front() {
        let quantity = order.quantity.min(other.quantity);
        for trader in [&order.trader, &other.trader] {
            *totals.entry(trader.clone()).or_insert(0) += quantity;
        }
        order.quantity -= quantity;
        other.quantity -= quantity;
        if other.quantity > 0 {
            waiting.push_front(other);
        }
        if order.quantity == 0 {
            return None;
        }
    }
    Some(order)
}

fn main() {
    let mut dice = Dice { state: 9 };
    let mut book: HashMap<(bool, usize), VecDeque<Order>> = HashMap::new();
    let mut totals = HashMap::new();
    for _ in 0..1_500_000 {
        let text = line(&mut dice);
        let fields: Vec<&str> = text.split(',').collect();
        let (is_buy, price) = (fields[0] == "buy", fields[2].parse::<usize>().unwrap());
        let order = Order { trader: fields[1].to_string(), quantity: fields[3].parse().unwrap() };
        if let Some(rest) = trade(order, book.entry((!is_buy, price)).or_default(), &mut totals) {
            book.entry((is_buy, price)).or_default().push_back(rest);
        }
    }
    let mut ranking: Vec<(String, usize)> = totals.into_iter().collect();
    ranking.sort_unstable();
    println!("{}", ranking.iter().fold(0, |sum, (_, total)| mix(sum, *total)));
}
