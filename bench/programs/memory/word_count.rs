// Counts the words of many documents, and builds an index from each word to the documents that use it.
mod support;
use support::*;
use std::collections::HashMap;

fn document(dice: &mut Dice) -> String {
    let mut text = String::new();
    for _ in 0..2000 {
        append_word(&mut text, dice.skewed(30_000));
        text.push(' ');
    }
    text
}

fn count_words(text: &str) -> HashMap<String, usize> {
    let mut counts = HashMap::new();
    for word in text.split_ascii_whitespace() {
        *counts.entry(word.to_string()).or_insert(0) += 1;
    }
    counts
}

fn main() {
    let mut dice = Dice { state: 5 };
    let mut index: HashMap<String, Vec<(usize, usize)>> = HashMap::new();
    for number in 0..1200 {
        for (word, count) in count_words(&document(&mut dice)) {
            index.entry(word).or_default().push((number, count));
        }
    }
    let mut sum = 0;
    for (word, uses) in &index {
        for (number, count) in uses {
            sum += word.len() * number * count;
        }
    }
    println!("{}", mix(sum as u64, index.len()));
}
