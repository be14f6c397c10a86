"""Packages and git repositories for tests."""
import re

GIT = ('git', '-c', 'user.name=Test', '-c', 'user.email=test@example.invalid', '-c', 'commit.gpgsign=false',
       '-c', 'tag.gpgsign=false', '-c', 'init.defaultBranch=main')


def package(t, folder, source, *dependencies, keys=''):
    """Writes a package named after its folder; one whose source has no `main` is a library."""
    kind = 'executable' if 'fn main' in source else 'library'
    name = folder.rpartition('/')[2]
    t.write(f'{folder}/nova.toml', f'[package]\nname = "{name}"\nversion = "1.2.3"\nkind = "{kind}"\n{keys}\n'
                                   '[dependencies]\n' + ''.join(line + '\n' for line in dependencies))
    t.write(f'{folder}/src/main.nova', source)
    return t.folder / folder


def commit(t, folder, tag=None):
    """Commits all in the folder, which becomes a repository if it is not one, and returns the commit."""
    for command in [('init', '-q'), ('add', '-A'), ('commit', '-qm', 'A change'), *[('tag', '-f', tag)] * bool(tag)]:
        t.run(*GIT, *command, cwd=folder).expect_status(0)
    return t.output_of('git', 'rev-parse', 'HEAD', cwd=folder).strip()


def compiled_units(outcome):
    """The names of the files that a `--verbose` build handed to a C compiler."""
    inputs = ' '.join(re.findall(r' -c (.*)', outcome.expect_status(0).stderr))
    return sorted(re.findall(r'([^/ ]+\.c)(?: |$)', inputs))
