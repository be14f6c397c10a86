// usage: workloads NAME SIZE ROUNDS
// Runs one workload and prints a checksum. workloads.nova is the same program in Nova.
use std::collections::HashMap;
use std::fmt::Write;
use std::io::{BufRead, BufReader};

struct Numbers(u64);

impl Numbers {
    fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        self.0 ^ self.0 >> 29
    }

    fn fill(&mut self, size: usize) -> Vec<u64> {
        (0..size).map(|_| self.next()).collect()
    }
}

const WORDS: [&str; 8] = ["a", "of", "the", "lock", "queue", "kernel", "naïve", "interrupts"];

fn sentence(size: usize, numbers: &mut Numbers) -> String {
    let mut text = String::new();
    for _ in 0..size {
        let bits = numbers.next();
        text.push_str(WORDS[(bits & 7) as usize]);
        text.push(if bits & 56 == 0 { '\n' } else { ' ' });
    }
    text
}

fn names(size: usize, numbers: &mut Numbers) -> Vec<String> {
    (0..size).map(|_| format!("name-{}", numbers.next() % size as u64)).collect()
}

fn vector_push(size: usize, rounds: usize, numbers: &mut Numbers) -> u64 {
    let mut sum = 0u64;
    for _ in 0..rounds {
        let mut items = Vec::new();
        for _ in 0..size {
            items.push(numbers.next());
        }
        while let Some(item) = items.pop() {
            sum = sum.rotate_left(1) ^ item;
        }
    }
    sum
}

fn string_append(size: usize, rounds: usize, numbers: &mut Numbers) -> u64 {
    (0..rounds).map(|_| sentence(size, numbers).len() as u64).sum()
}

fn string_split(size: usize, rounds: usize, numbers: &mut Numbers) -> u64 {
    let text = sentence(size, numbers);
    let mut sum = 0;
    for round in 0..rounds {
        for line in text.lines() {
            for word in line.split_ascii_whitespace() {
                sum += word.len() ^ round;
            }
        }
    }
    sum as u64
}

fn string_search(size: usize, rounds: usize, numbers: &mut Numbers) -> u64 {
    let text = sentence(size, numbers);
    let wanted = ["kernel lock queue of", "interrupted", "the the the a"];
    (0..rounds).map(|round| text.split(wanted[round % 3]).count() as u64).sum()
}

fn string_decode(size: usize, rounds: usize, numbers: &mut Numbers) -> u64 {
    let text = sentence(size, numbers);
    let mut sum = 0u64;
    for round in 0..rounds {
        let checked = std::str::from_utf8(&text.as_bytes()[..text.len() - round % 2]).unwrap();
        for character in checked.chars() {
            sum = sum.rotate_left(1) ^ character as u64;
        }
    }
    sum
}

fn map_integers(size: usize, rounds: usize, numbers: &mut Numbers) -> u64 {
    let mut sum = 0;
    for _ in 0..rounds {
        let keys = numbers.fill(size);
        let mut map = HashMap::new();
        for &key in &keys {
            map.insert(key, key >> 40);
        }
        for key in &keys {
            sum += map[key] + map.contains_key(&!key) as u64;
        }
        for key in &keys {
            sum += map.remove(key).unwrap_or(0);
        }
    }
    sum
}

fn map_strings(size: usize, rounds: usize, numbers: &mut Numbers) -> u64 {
    let keys = names(size, numbers);
    let mut sum = 0;
    for _ in 0..rounds {
        let mut counts = HashMap::<&str, u64>::new();
        for key in &keys {
            *counts.entry(key).or_insert(0) += 1;
        }
        for key in &keys {
            sum += counts[key.as_str()];
        }
    }
    sum
}

fn sort_integers(size: usize, rounds: usize, numbers: &mut Numbers, mask: u64) -> u64 {
    let mut sum = 0u64;
    let mut items = numbers.fill(size);
    for _ in 0..rounds {
        for item in &mut items {
            *item = numbers.next() & mask;
        }
        items.sort_unstable();
        sum = sum.wrapping_add(items[size / 3]);
    }
    sum
}

fn sort_strings(size: usize, rounds: usize, numbers: &mut Numbers) -> u64 {
    let mut items = names(size, numbers);
    let mut sum = 0;
    for _ in 0..rounds {
        for index in 0..size {
            items.swap(index, ((numbers.next() >> 32) * size as u64 >> 32) as usize);
        }
        items.sort_unstable();
        sum += items[size / 3].len() as u64;
    }
    sum
}

fn iterator_chain(size: usize, rounds: usize, numbers: &mut Numbers) -> u64 {
    let items = numbers.fill(size);
    let mut sum = 0u64;
    for round in 0..rounds as u64 {
        sum ^= items.iter().map(|item| (item ^ round) >> 32).filter(|item| item % 3 == 0).sum::<u64>();
        let pairs = items.iter().zip(items.iter().skip(1)).enumerate();
        sum = pairs.fold(sum, |total, (index, (a, b))| total.wrapping_add((a ^ b).wrapping_mul(index as u64 ^ round)));
    }
    sum
}

fn iterator_collect(size: usize, rounds: usize, numbers: &mut Numbers) -> u64 {
    let items = numbers.fill(size);
    let mut sum = 0u64;
    for round in 0..rounds as u64 {
        let mixed: Vec<u64> = items.iter().map(|item| item ^ round).collect();
        let kept: Vec<u64> = mixed.iter().map(|item| item >> 1).filter(|item| item & 7 != 0).collect();
        sum = sum.wrapping_add(kept[kept.len() / 2]);
    }
    sum
}

fn format_integers(size: usize, rounds: usize, numbers: &mut Numbers) -> u64 {
    let mut sum = 0;
    for _ in 0..rounds {
        let mut text = String::new();
        for index in 0..size {
            let bits = numbers.next();
            writeln!(text, "{}: {} {:08x}", index, bits as i64 >> (bits & 63), bits >> 40).unwrap();
        }
        sum += text.len() as u64;
    }
    sum
}

fn format_floats(size: usize, rounds: usize, numbers: &mut Numbers) -> u64 {
    let mut sum = 0;
    for _ in 0..rounds {
        let mut text = String::new();
        for _ in 0..size {
            let value = (numbers.next() >> 24) as f64 / 1024.5;
            writeln!(text, "{value} {value:.3}").unwrap();
        }
        sum += text.len() as u64;
    }
    sum
}

fn parse_numbers(size: usize, rounds: usize, numbers: &mut Numbers) -> u64 {
    let wholes: Vec<String> = (0..size).map(|_| (numbers.next() >> 34).to_string()).collect();
    let floats: Vec<String> = (0..size).map(|_| ((numbers.next() >> 24) as f64 / 1024.5).to_string()).collect();
    let mut sum = 0u64;
    for _ in 0..rounds {
        for text in &wholes {
            sum = sum.wrapping_add(text.parse::<u64>().unwrap());
        }
        for text in &floats {
            sum = sum.wrapping_add(text.parse::<f64>().unwrap().to_bits());
        }
    }
    sum
}

fn read_lines(size: usize, rounds: usize, numbers: &mut Numbers) -> u64 {
    std::fs::write("lines.txt", sentence(size, numbers)).unwrap();
    let mut sum = 0;
    for _ in 0..rounds {
        for line in BufReader::new(std::fs::File::open("lines.txt").unwrap()).lines() {
            sum += line.unwrap().len() as u64;
        }
    }
    sum
}

fn main() {
    let arguments: Vec<String> = std::env::args().collect();
    let (size, rounds) = (arguments[2].parse().unwrap(), arguments[3].parse().unwrap());
    let numbers = &mut Numbers(1);
    let checksum = match arguments[1].as_str() {
        "vector-push" => vector_push(size, rounds, numbers),
        "string-append" => string_append(size, rounds, numbers),
        "string-split" => string_split(size, rounds, numbers),
        "string-search" => string_search(size, rounds, numbers),
        "string-decode" => string_decode(size, rounds, numbers),
        "map-integers" => map_integers(size, rounds, numbers),
        "map-strings" => map_strings(size, rounds, numbers),
        "sort-integers" => sort_integers(size, rounds, numbers, u64::MAX),
        "sort-repeats" => sort_integers(size, rounds, numbers, 15),
        "sort-strings" => sort_strings(size, rounds, numbers),
        "iterator-chain" => iterator_chain(size, rounds, numbers),
        "iterator-collect" => iterator_collect(size, rounds, numbers),
        "format-integers" => format_integers(size, rounds, numbers),
        "format-floats" => format_floats(size, rounds, numbers),
        "parse-numbers" => parse_numbers(size, rounds, numbers),
        "read-lines" => read_lines(size, rounds, numbers),
        _ => panic!("unknown workload"),
    };
    println!("{checksum}");
}
