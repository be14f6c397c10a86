// The input generator and the checksum that the benchmark programs share.
#![allow(dead_code)]

pub struct Dice {
    pub state: u64,
}

impl Dice {
    pub fn below(&mut self, limit: usize) -> usize {
        self.state = self.state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        ((self.state >> 32).wrapping_mul(limit as u64) >> 32) as usize
    }

    // Small numbers are the most common, as the frequent words of a text are.
    pub fn skewed(&mut self, limit: usize) -> usize {
        let first = self.below(limit) + 1;
        let second = self.below(first) + 1;
        self.below(second)
    }
}

pub fn mix(sum: u64, value: usize) -> u64 {
    sum.wrapping_mul(31).wrapping_add(value as u64)
}

// Adds the made-up word that has this number.
pub fn append_word(text: &mut String, number: usize) {
    let mut rest = number * 7 + 30;
    while rest > 0 {
        text.push((b'a' + (rest % 13) as u8) as char);
        rest /= 13;
    }
}

pub fn random_bytes(dice: &mut Dice, count: usize, limit: usize) -> Vec<u8> {
    (0..count).map(|_| dice.below(limit) as u8).collect()
}
