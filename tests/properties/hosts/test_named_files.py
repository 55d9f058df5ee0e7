import posixpath
import shlex
import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kontext.domain.hosts.named_files import NamedFile, find_files_in_prompt, is_file
from kontext.domain.hosts.shell import find_files_in_script
from kontext.domain.hosts.shell_syntax import parse_script

DISK = dict.fromkeys(["a.py", "b.py", "d/a.py", "d/e/a.py", "d/a b.py", "/x/a.py"], "file")
DISK |= dict.fromkeys(["Makefile", "build", "app/(shop)/[id].tsx", "@ui/a.ts"], "file")
DISK |= {"d": "folder", "d/e": "folder", "test": "folder", "/dev/null": "other"}

spellings = st.one_of(
    st.text("ab/.=é-", min_size=1, max_size=3),
    st.text("a '\"$`\\\n;#()<*", max_size=4).map(shlex.quote),
    st.lists(st.sampled_from([*"a ';#)>\n*", '\\"', "\\$", "\\\\", "\\a", "\\\n"]), max_size=4).map(
        lambda parts: f'"{"".join(parts)}"'
    ),
    st.sampled_from(list(" '\"$;#()<|&\\")).map("\\{}".format),
)


def found(named):
    named = (each._replace(path=posixpath.normpath(each.path)) for each in named)
    real = (
        it for it in named if is_file(it, *(DISK.get(p, "absent") for p in (it.path, it.parent)))
    )
    return ", ".join(dict.fromkeys(each.path + "!" * each.is_edited for each in real))


@settings(max_examples=60)
@given(st.lists(st.lists(spellings, min_size=1, max_size=3).map("".join), min_size=1, max_size=4))
def test_words_are_those_that_bash_finds(words):
    line = " ".join(["printf '%s\\0'", *words])
    printed = subprocess.check_output(["bash", "-c", line]).decode()
    [command] = parse_script(line)
    assert [word.text for word in command.words[2:]] == printed.split("\0")[:-1]


@given(st.lists(st.sampled_from([*"a '\"\\`$(){}<>|&;#\n", "<<", "cd ", "sh -c ", "$("])))
def test_any_text_gives_paths_or_nothing(parts):
    assert all(each.path for each in find_files_in_script("".join(parts)))


@pytest.mark.parametrize(
    ("command", "files"),  # `!` marks what is edited
    [
        ("cat a.py|head -n3 >>'d/new one' 2>&1", "a.py, d/new one!"),
        ("cd d && sed -i.bak 's/a/b/' a.py; cd e\nwc <a.py", "d/a.py!, d/e/a.py"),
        ("(cd d; cat a\\ b.py) && cat b.py", "d/a b.py, b.py"),
        ("pushd d; cat a.py; popd; cat b.py", "d/a.py, b.py"),
        ('cd "$THERE"; cat a.py /x/a.py "$HERE/b.py"', "/x/a.py"),
        ("""env A=1 /bin/bash -lc 'cd d && sh -c "nl a.py"'""", "d/a.py"),
        ("cat >d/n.py <<'E'\nit's b.py\nE\ncat a.py", "d/n.py!, a.py"),
        ("bash <<-E\n\tcat a.py\n\tE", "a.py"),
        ("cd d; apply_patch <<E\n*** Begin Patch\n*** Add File: n\n+b.py\nE", "d/n!"),
        ("git commit -m \"$(cat <<'E'\nDon't (a.py\nE\n)\" b.py", "b.py"),
        ('diff <(cat a.py) "`cat b.py`" $((1<<2))\ncat d/a.py', "a.py, b.py, d/a.py"),
        ("git -C d diff -- a.py; git show HEAD:b.py", "d/a.py, b.py"),
        ("pytest a.py::test_it --config=b.py", "a.py, b.py"),
        ("grep -n a.py b.py # d/a.py", "b.py"),
        ("for f in a.py; do cat $f; done; g=b.py; cat $g", "a.py, b.py"),
        ("cp a.py d/copy; mv b.py d; ls | sudo tee -a log", "a.py, d/copy!, b.py!, d/b.py!, log!"),
        ("cp -p a.py b.py d/e/", "a.py, b.py, d/e/a.py!, d/e/b.py!"),
        ("cd d; cd e; cd -; cat a.py", "d/a.py"),
        ('D=d; export E=$D/e; cat "${E}/a.py"; D=$(ls); cat $D/a.py', "d/e/a.py"),
        ("(D=d); cat $D/a.py '$HOME/a.py'", ""),
        ('cd d && cat "$PWD/a.py" $(pwd)/e/a.py', "d/a.py, d/e/a.py"),
        ("touch d/{m,n}.py '{a,b}'", "d/m.py!, d/n.py!, {a,b}!"),
        ("/usr/bin/env -C d sudo -u bob bash -c -- 'cat a.py'", "d/a.py"),
        ("uv run sh -c 'cat a.py'; eval \"cat b.py\"", "a.py, b.py"),
        ("case $1 in b.py) cat a.py;; *) cat d/a.py;; esac", "a.py, d/a.py"),
        ("python3 - <<E\nopen('d/a.py').read().split('os.path')\nE", "d/a.py"),
        ("node -e \"require('./b.py')\"", "b.py"),
        ("git apply <<E\n--- /dev/null\n+++ b/d/n.py\n+b.py\nE", "d/n.py!"),
        ("prettier --write d/new.ts", "d/new.ts"),
        ("npm test 2>/dev/null && git diff origin/main && ./build && ls d", ""),
        ("echo a.py; git commit -m b.py; kontext brief --focus a.py", ""),
        ("curl https://example.com/a.py; [[ a > b ]]", ""),
        ("cat a.py 'unclosed", ""),
        ("cat a.py " + "$(" * 5000, ""),
    ],
    ids=lambda value: value[:30],
)
def test_the_files_of_a_command(command, files):
    assert found(find_files_in_script(command)) == files


@pytest.mark.parametrize(
    ("prompt", "files"),
    [
        ("Fix @d/a.py, then b.py.", "d/a.py, b.py"),
        ("Why's it slow (see d/a.py:12 and @a.py#L3-9)? It's odd", "d/a.py, a.py"),
        ('Open `Makefile`, @"d/a b.py" and [this](d/e/a.py)', "Makefile, d/a b.py, d/e/a.py"),
        ("Edit app/(shop)/[id].tsx and @ui/a.ts", "app/(shop)/[id].tsx, @ui/a.ts"),
        ("Create d/new.py from @d/a\\ b.py", "d/new.py, d/a b.py"),
        ("修正：d/a.py。", "d/a.py"),
        ("请修改d/a.py文件和@b.pyを", "d/a.py, b.py"),
        ("“a.py”, _b.py_ and d/a.py—why?", "a.py, b.py, d/a.py"),
        ("path=a.py |b.py#main| d/a.py(3,4): error", "a.py, b.py, d/a.py"),
        ("<hook_context>- file:a.py (governs a.py)</hook_context>\n\nFix b.py", "b.py"),
        ("The build and/or test fails, e.g. at https://example.com/d/a.py", ""),
    ],
    ids=lambda value: value[:30],
)
def test_the_files_of_a_prompt(prompt, files):
    assert found(find_files_in_prompt(prompt)) == files


def test_a_folder_is_no_file_even_if_a_tool_says_so():
    assert found([NamedFile("d", is_certain=True), NamedFile("new", is_certain=True)]) == "new"
