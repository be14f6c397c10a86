// Fills prefix trees with words, and lists the completions of many prefixes.
mod support;
use support::*;

#[derive(Default)]
struct Trie {
    is_word: bool,
    children: Vec<(u8, Box<Trie>)>,
}

impl Trie {
    fn position(&self, letter: u8) -> Option<usize> {
        self.children.iter().position(|child| child.0 == letter)
    }

    fn insert(&mut self, word: &[u8]) {
        if word.is_empty() {
            self.is_word = true;
            return;
        }
        let index = self.position(word[0]).unwrap_or(self.children.len());
        if index == self.children.len() {
            self.children.push((word[0], Box::default()));
        }
        self.children[index].1.insert(&word[1..]);
    }

    fn below(&self, prefix: &[u8]) -> Option<&Trie> {
        if prefix.is_empty() {
            return Some(self);
        }
        self.children[self.position(prefix[0])?].1.below(&prefix[1..])
    }

    fn complete(&self, prefix: &str, words: &mut Vec<String>) {
        if self.is_word {
            words.push(prefix.to_string());
        }
        for (letter, child) in &self.children {
            let mut longer = prefix.to_string();
            longer.push(*letter as char);
            child.complete(&longer, words);
        }
    }
}

fn main() {
    let mut dice = Dice { state: 8 };
    let mut sum = 0;
    for _ in 0..20 {
        let mut trie = Trie::default();
        for _ in 0..30_000 {
            let mut word = String::new();
            append_word(&mut word, dice.below(50_000_000));
            trie.insert(word.as_bytes());
        }
        for _ in 0..300 {
            let mut prefix = String::new();
            append_word(&mut prefix, dice.below(19));
            let mut words = Vec::new();
            if let Some(branch) = trie.below(prefix.as_bytes()) {
                branch.complete(&prefix, &mut words);
            }
            for word in &words {
                sum = mix(sum, word.len());
            }
        }
    }
    println!("{sum}");
}
