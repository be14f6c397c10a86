// Blurs a grey image with a 3 by 3 kernel, again and again.
#[path = "../memory/support/mod.rs"]
mod support;
use support::*;

#[derive(Clone)]
struct Image {
    width: usize,
    height: usize,
    pixels: Vec<u8>,
}

impl Image {
    fn at(&self, x: usize, y: usize) -> u32 {
        self.pixels[y * self.width + x] as u32
    }
}

fn blur(source: &Image, target: &mut Image) {
    for y in 1..source.height - 1 {
        for x in 1..source.width - 1 {
            let corners =
                source.at(x - 1, y - 1) + source.at(x + 1, y - 1) + source.at(x - 1, y + 1) + source.at(x + 1, y + 1);
            let sides = source.at(x, y - 1) + source.at(x - 1, y) + source.at(x + 1, y) + source.at(x, y + 1);
            target.pixels[y * target.width + x] = ((corners + 2 * sides + 4 * source.at(x, y) + 8) / 16) as u8;
        }
    }
}

fn main() {
    let mut dice = Dice { state: 5 };
    let mut sum = 0;
    for width in 1000..1004 {
        let mut front = Image { width, height: 750, pixels: random_bytes(&mut dice, width * 750, 256) };
        let mut back = front.clone();
        for _ in 0..60 {
            blur(&front, &mut back);
            std::mem::swap(&mut front, &mut back);
        }
        sum = front.pixels.iter().fold(sum, |sum, &pixel| mix(sum, pixel as usize));
    }
    println!("{sum}");
}
