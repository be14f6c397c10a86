// Takes the CRC-32 of a buffer, a byte at a time from a table.
#[path = "../memory/support/mod.rs"]
mod support;
use support::*;

const fn make_table() -> [u32; 256] {
    let mut table = [0; 256];
    let mut byte = 0;
    while byte < 256 {
        let mut crc = byte as u32;
        let mut bit = 0;
        while bit < 8 {
            crc = if crc & 1 == 1 { (crc >> 1) ^ 0xedb88320 } else { crc >> 1 };
            bit += 1;
        }
        table[byte] = crc;
        byte += 1;
    }
    table
}

static TABLE: [u32; 256] = make_table();

fn crc32(start: u32, bytes: &[u8]) -> u32 {
    !bytes.iter().fold(!start, |crc, &byte| TABLE[((crc ^ byte as u32) & 0xff) as usize] ^ (crc >> 8))
}

fn main() {
    let bytes = random_bytes(&mut Dice { state: 1 }, 1 << 20, 256);
    println!("{}", (0..100).fold(0, |crc, _| crc32(crc, &bytes)));
}
