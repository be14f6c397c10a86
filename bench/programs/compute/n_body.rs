// Steps a few bodies along their orbits.
#[path = "../memory/support/mod.rs"]
mod support;
use support::*;

struct Body {
    x: f64,
    y: f64,
    z: f64,
    vx: f64,
    vy: f64,
    vz: f64,
    mass: f64,
}

const STEP: f64 = 0.001;

fn advance(bodies: &mut [Body]) {
    for i in 0..bodies.len() {
        for j in i + 1..bodies.len() {
            let dx = bodies[i].x - bodies[j].x;
            let dy = bodies[i].y - bodies[j].y;
            let dz = bodies[i].z - bodies[j].z;
            let square = dx * dx + dy * dy + dz * dz + 0.01;
            let scale = STEP / (square * square.sqrt());
            let (pull, push) = (bodies[j].mass * scale, bodies[i].mass * scale);
            bodies[i].vx -= dx * pull;
            bodies[i].vy -= dy * pull;
            bodies[i].vz -= dz * pull;
            bodies[j].vx += dx * push;
            bodies[j].vy += dy * push;
            bodies[j].vz += dz * push;
        }
    }
    for body in bodies {
        body.x += STEP * body.vx;
        body.y += STEP * body.vy;
        body.z += STEP * body.vz;
    }
}

fn main() {
    let mut dice = Dice { state: 4 };
    let mut bodies = Vec::new();
    for _ in 0..12 + dice.below(2) {
        let (x, y, z) = (dice.below(20) as f64, dice.below(20) as f64, dice.below(20) as f64);
        bodies.push(Body { x, y, z, vx: 0.0, vy: 0.0, vz: 0.0, mass: 1.0 + x / 10.0 });
    }
    for _ in 0..800_000 {
        advance(&mut bodies);
    }
    println!("{}", bodies[0].x.to_bits());
}
