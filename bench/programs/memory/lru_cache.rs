// Serves skewed requests from a cache of strings that evicts the least recently used.
mod support;
use support::*;
use std::collections::HashMap;

#[derive(Default)]
struct Entry {
    key: String,
    value: String,
    older: usize,
    newer: usize,
}

// Entry 0 closes the ring: its `newer` is the oldest entry.
struct Cache {
    places: HashMap<String, usize>,
    entries: Vec<Entry>,
    limit: usize,
}

impl Cache {
    fn new(limit: usize) -> Cache {
        Cache { places: HashMap::new(), entries: vec![Entry::default()], limit }
    }

    fn unlink(&mut self, place: usize) {
        let Entry { older, newer, .. } = self.entries[place];
        self.entries[older].newer = newer;
        self.entries[newer].older = older;
    }

    fn make_newest(&mut self, place: usize) {
        let newest = self.entries[0].older;
        self.entries[place].older = newest;
        self.entries[place].newer = 0;
        self.entries[newest].newer = place;
        self.entries[0].older = place;
    }

    fn get(&mut self, key: &str) -> Option<&str> {
        let place = *self.places.get(key)?;
        self.unlink(place);
        self.make_newest(place);
        Some(&self.entries[place].value)
    }

    fn put(&mut self, key: String, value: String) {
        let entry = Entry { key: key.clone(), value, older: 0, newer: 0 };
        let mut place = self.entries.len();
        if place > self.limit {
            place = self.entries[0].newer;
            self.unlink(place);
            self.places.remove(&self.entries[place].key);
            self.entries[place] = entry;
        } else {
            self.entries.push(entry);
        }
        self.make_newest(place);
        self.places.insert(key, place);
    }
}

fn main() {
    let mut dice = Dice { state: 3 };
    let mut cache = Cache::new(20_000);
    let mut sum = 0;
    for _ in 0..2_500_000 {
        let id = dice.skewed(200_000);
        let key = format!("user:{id}");
        if let Some(value) = cache.get(&key) {
            sum = mix(sum, value.len());
            continue;
        }
        cache.put(key, format!("profile of user {id} in group {}", id % 97));
    }
    println!("{sum}");
}
