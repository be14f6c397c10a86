// Renders tables as HTML from small strings that are built, joined and thrown away.
mod support;
use support::*;

fn tag(name: &str, contents: &str) -> String {
    format!("<{name}>{contents}</{name}>")
}

fn join(parts: &[String], separator: &str) -> String {
    let mut text = String::new();
    for (index, part) in parts.iter().enumerate() {
        if index > 0 {
            text.push_str(separator);
        }
        text.push_str(part);
    }
    text
}

fn row(dice: &mut Dice, number: usize) -> String {
    let mut name = String::new();
    append_word(&mut name, dice.below(100_000));
    let cents = dice.below(100_000);
    let cells = vec![
        tag("td", &number.to_string()),
        tag("td", &tag("b", &name)),
        tag("td", &format!("{}.{:02}", cents / 100, cents % 100)),
    ];
    tag("tr", &join(&cells, " "))
}

fn main() {
    let mut dice = Dice { state: 4 };
    let mut sum = 0;
    for _ in 0..40 {
        let rows: Vec<String> = (0..25_000).map(|number| row(&mut dice, number)).collect();
        let page = tag("table", &join(&rows, "\n"));
        sum = mix(mix(sum, page.len()), page.as_bytes()[page.len() / 2] as usize);
    }
    println!("{sum}");
}
