// One thread makes batches of messages, and another reads and frees them.
mod support;
use support::*;
use std::sync::mpsc::{sync_channel, SyncSender};
use std::thread;

struct Message {
    topic: String,
    readings: Vec<usize>,
}

fn produce(sender: SyncSender<Vec<Message>>) {
    let mut dice = Dice { state: 7 };
    for _ in 0..30_000 {
        let mut batch = Vec::new();
        for _ in 0..64 {
            let mut message = Message { topic: String::from("sensor/"), readings: Vec::new() };
            append_word(&mut message.topic, dice.below(1000));
            for _ in 0..dice.below(12) {
                message.readings.push(dice.below(100));
            }
            batch.push(message);
        }
        if sender.send(batch).is_err() {
            break;
        }
    }
}

fn main() {
    let (sender, receiver) = sync_channel(64);
    let producer = thread::spawn(move || produce(sender));
    let mut sum = 0;
    for batch in receiver {
        for message in &batch {
            sum = mix(sum, message.topic.len());
            for &reading in &message.readings {
                sum = mix(sum, reading);
            }
        }
    }
    producer.join().unwrap();
    println!("{sum}");
}
