"""Makes a failing sample smaller, by removing lines and whole blocks while it still fails."""
import time

SECONDS = 40


def extent(lines, start):
    """The end of the statement or item that begins at the line, or None if the line only closes one."""
    depth = 0
    for end in range(start, len(lines)):
        if end == start and lines[end].lstrip().startswith('}'):
            return None
        depth += lines[end].count('{') - lines[end].count('}')
        if depth == 0:
            return end + 1
    return None


def reduce(sample, still_fails):
    """Works from the end, so that a declaration is tried after its uses. Gives up after SECONDS."""
    lines, deadline = sample.splitlines(keepends=True), time.monotonic() + SECONDS
    shrunk = True
    while shrunk:
        shrunk = False
        for start in reversed(range(len(lines))):
            end = extent(lines, start)
            if end is None or time.monotonic() > deadline:
                continue
            candidates = [lines[:start] + lines[end:]]
            if end - start > 2:
                candidates.append(lines[:start] + lines[start + 1:end - 1] + lines[end:])
            smaller = next((candidate for candidate in candidates if still_fails(''.join(candidate))), None)
            if smaller is not None:
                lines, shrunk = smaller, True
    return ''.join(lines)
