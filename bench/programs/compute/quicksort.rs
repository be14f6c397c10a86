// Sorts random numbers with a hand-written quicksort that leaves short runs to insertion.
#[path = "../memory/support/mod.rs"]
mod support;
use support::*;

fn insertion_sort(items: &mut [u32]) {
    for i in 1..items.len() {
        let item = items[i];
        let mut j = i;
        while j > 0 && items[j - 1] > item {
            items[j] = items[j - 1];
            j -= 1;
        }
        items[j] = item;
    }
}

fn quicksort(items: &mut [u32]) {
    if items.len() <= 16 {
        return insertion_sort(items);
    }
    let pivot = items[(items.len() - 1) / 2];
    let (mut low, mut high) = (0, items.len() - 1);
    loop {
        while items[low] < pivot {
            low += 1;
        }
        while items[high] > pivot {
            high -= 1;
        }
        if low >= high {
            break;
        }
        items.swap(low, high);
        low += 1;
        high -= 1;
    }
    quicksort(&mut items[..high + 1]);
    quicksort(&mut items[high + 1..]);
}

fn main() {
    let mut dice = Dice { state: 7 };
    let mut items: Vec<u32> = (0..4_000_000).map(|_| dice.below(1 << 30) as u32).collect();
    quicksort(&mut items);
    println!("{}", items.iter().fold(0, |sum, &item| mix(sum, item as usize)));
}
