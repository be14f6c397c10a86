"""A program that is heavy in generics, interfaces, closures, strings and borrows, in Nova and in Rust.

Each module is a copy of one template with its own types (#N is its number) and constants (#A, #B and #C), so nothing
that a compiler learns from one serves for the next.
"""
import random
import re
from pathlib import Path

TEMPLATES = Path(__file__).parent


def generate_rich(folder: Path, module_count: int) -> None:
    """Writes folder/nova and folder/rust, which print the same checksum."""
    steps = ''.join(f'    total = mix(total, run{n}(total));\n' for n in range(module_count))
    imports = ''.join(f'mod m{n};\nuse m{n}::run{n};\n' for n in range(module_count))
    mains = {
        'nova': f'\nfn main() {{\n    var total: i64 = 1;\n{steps}    Console.writeLine(total);\n}}\n',
        'rs': f'\n{imports}\nfn main() {{\n    let mut total: i64 = 1;\n{steps}    println!("{{total}}");\n}}\n',
    }
    for language, suffix in ('nova', 'nova'), ('rust', 'rs'):
        target = folder / language
        target.mkdir(parents=True, exist_ok=True)
        (target / f'main.{suffix}').write_text((TEMPLATES / f'shared.{suffix}.in').read_text() + mains[suffix])
        template = (TEMPLATES / f'module.{suffix}.in').read_text()
        for number in range(module_count):
            (target / f'm{number}.{suffix}').write_text(fill(template, number))


def fill(template: str, number: int) -> str:
    rng = random.Random(number)
    values = {'N': number, 'A': rng.randrange(3, 90), 'B': rng.randrange(3, 90), 'C': rng.randrange(3, 12)}
    return re.sub(r'#([NABC])', lambda found: str(values[found[1]]), template)
