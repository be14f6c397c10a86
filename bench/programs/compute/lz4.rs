// Compresses made-up text into an LZ4 block, and expands it again.
#[path = "../memory/support/mod.rs"]
mod support;
use support::*;

fn write_length(out: &mut [u8], mut at: usize, mut extra: usize) -> usize {
    while extra >= 255 {
        out[at] = 255;
        at += 1;
        extra -= 255;
    }
    out[at] = extra as u8;
    at + 1
}

fn write_literals(out: &mut [u8], mut at: usize, literals: &[u8], match_code: usize) -> usize {
    out[at] = (literals.len().min(15) << 4 | match_code) as u8;
    at += 1;
    if literals.len() >= 15 {
        at = write_length(out, at, literals.len() - 15);
    }
    out[at..at + literals.len()].copy_from_slice(literals);
    at + literals.len()
}

fn word_at(input: &[u8], at: usize) -> u32 {
    u32::from_le_bytes(input[at..at + 4].try_into().unwrap())
}

fn compress(input: &[u8], out: &mut [u8]) -> usize {
    let mut table = [0u32; 4096];
    let (mut at, mut anchor, mut written) = (1, 0, 0);
    while at + 12 < input.len() {
        let word = word_at(input, at);
        let slot = (word.wrapping_mul(2654435761) >> 20) as usize;
        let earlier = table[slot] as usize;
        table[slot] = at as u32;
        if at - earlier > 65535 || word_at(input, earlier) != word {
            at += 1;
            continue;
        }
        let mut length = 4;
        while at + length + 5 < input.len() && input[earlier + length] == input[at + length] {
            length += 1;
        }
        written = write_literals(out, written, &input[anchor..at], (length - 4).min(15));
        out[written..written + 2].copy_from_slice(&((at - earlier) as u16).to_le_bytes());
        written += 2;
        if length >= 19 {
            written = write_length(out, written, length - 19);
        }
        at += length;
        anchor = at;
    }
    write_literals(out, written, &input[anchor..], 0)
}

fn read_length(input: &[u8], at: &mut usize, code: usize) -> usize {
    let (mut length, mut more) = (code, code == 15);
    while more {
        length += input[*at] as usize;
        more = input[*at] == 255;
        *at += 1;
    }
    length
}

fn expand(input: &[u8], out: &mut [u8]) -> usize {
    let (mut at, mut written) = (0, 0);
    loop {
        let token = input[at] as usize;
        at += 1;
        let literals = read_length(input, &mut at, token >> 4);
        out[written..written + literals].copy_from_slice(&input[at..at + literals]);
        at += literals;
        written += literals;
        if at == input.len() {
            return written;
        }
        let start = written - u16::from_le_bytes([input[at], input[at + 1]]) as usize;
        at += 2;
        let length = read_length(input, &mut at, token & 15) + 4;
        for i in 0..length {
            out[written + i] = out[start + i];
        }
        written += length;
    }
}

fn main() {
    let mut dice = Dice { state: 8 };
    let words = random_bytes(&mut dice, 4096, 26);
    let mut text = Vec::new();
    while text.len() < 1 << 20 {
        let start = dice.skewed(250) * 16;
        text.extend_from_slice(&words[start..start + 3 + start % 13]);
    }
    let (mut packed, mut unpacked) = (vec![0; text.len() * 2], vec![0; text.len()]);
    let mut sum = 0;
    for skip in 0..60 {
        let size = compress(&text[skip..], &mut packed);
        let length = expand(&packed[..size], &mut unpacked);
        sum = mix(mix(sum, size), unpacked[length / 2] as usize);
    }
    println!("{sum}");
}
