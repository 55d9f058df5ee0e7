"""With the real model, whose folder `scripts/test-install` names in KONTEXT_TEST_MODEL."""

import hashlib
import json
import os
import shutil
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

import kontext
from benchmarks import corpus, relevance
from kontext.app.search.search import SearchRequest
from kontext.app.session import open_session
from kontext.app.table import perform
from tests.integration import program
from tests.integration.mcp_client import Server
from tests.repos import add_submodule, entry, new_repo, save

FILES = (
    entry("carts", "Carts expire after a day", "cart/**", "Stock is held for them.")
    | entry("badge", "The badge is blue", "cart/**", "It matches the logo.")
    | {"guide.md": "# Guide\n\n## Deploying\n\nPush a tag and the pipeline ships it.\n"}
    | {"cart/store.py": ""}
)
PARAPHRASE = "when is an abandoned shopping basket thrown away?"
EXTRA = "huggingface_hub numpy onnxruntime tokenizers".split()  # noqa: SIM905


@pytest.fixture(scope="module")
def model():
    if "KONTEXT_TEST_MODEL" not in os.environ:
        pytest.skip("needs the `semantic` extra and the model hub: run scripts/test-install")
    return os.environ["KONTEXT_TEST_MODEL"]


@pytest.fixture
def root(tmp_path):
    return new_repo(tmp_path / "shop", FILES)


def opened(root):
    return kontext.open(root).unwrap()


def refs(answer):
    return [hit.ref for hit in answer.unwrap().hits]


def run_without_the_extra(root, *arguments):
    code = f"import sys; sys.modules.update(dict.fromkeys({EXTRA}))\n"
    code += "from kontext.__main__ import main; main()"
    command = [sys.executable, "-c", code, *arguments]
    return subprocess.run(command, cwd=root, capture_output=True, text=True)


def test_without_the_extra_it_is_off_and_a_switch_left_on_costs_one_note(root):
    refused = run_without_the_extra(root, "semantic", "on")
    assert refused.returncode == 1 and "extra_missing" in refused.stderr
    assert not opened(root).semantic_status().unwrap().enabled
    for switch in ('{"folder": "/gone", "checksum": "0"}', "{"):
        save(root, {".git/kontext/semantic.json": switch})
        text = run_without_the_extra(root, "search", "the carts").stdout
        assert text.startswith("- kx:carts") and text.count("Note: Search goes by words") == 1
    assert "Note" not in opened(root).brief(["carts expire"]).unwrap().text  # as hooks ask
    assert not opened(root).semantic_off().unwrap().enabled
    assert opened(root).search("the carts").unwrap().notes == []


def test_a_paraphrase_is_found_while_it_is_on_and_nonsense_never(root, model):
    workspace = opened(root)
    assert refs(workspace.search(PARAPHRASE)) == []
    switched = workspace.semantic_on(model).unwrap()
    assert (switched.enabled, switched.embedded, switched.texts) == (True, 4, 4)
    assert refs(workspace.search(PARAPHRASE)) == ["kx:carts"]
    assert refs(workspace.search(PARAPHRASE, kinds=["learning", "doc"])) == []
    assert [each.ref for each in workspace.why(PARAPHRASE).unwrap().entries] == ["kx:carts"]
    assert refs(workspace.search("which volcano is the tallest?")) == []
    made = workspace.capture("decision", "Abandoned shopping baskets last 24 hours", "", ["cart"])
    assert [each.ref for each in made.unwrap().related] == ["kx:carts"]
    workspace.semantic_off().unwrap()
    assert refs(workspace.search(PARAPHRASE, kinds=["decision"])) == []


def test_a_prompt_is_answered_by_meaning_only_where_a_server_has_the_model(root, model):
    def send(prompt):
        event = {"hook_event_name": "UserPromptSubmit", "cwd": str(root), "prompt": prompt}
        return program.kontext(root, "hook", "--host", "claude", stdin=json.dumps(event)).stdout

    paraphrase = "Let an abandoned shopping cart hold its goods for one more hour"
    opened(root).semantic_on(model).unwrap()
    assert not send(paraphrase)
    with Server(root) as server:
        server.text("ctx_search", query=PARAPHRASE)  # A hook does not wait for the model to load.
        assert "kx:carts" in (told := send(paraphrase)) and "kx:badge" not in told
        assert not send("Find out which volcano is the tallest")


def test_a_paraphrase_of_the_end_of_a_long_text_is_found(root, model):
    opening = "The warehouse prints a label for each parcel, and the driver scans it. " * 30
    ending = "Invoices go out by email. Customers pay their bills within thirty days. " * 6
    save(root, {"handbook.md": f"# Handbook\n\n{opening}\n\n{ending}\n"})
    question = "how long until payment is due after a sales receipt?"
    assert refs(opened(root).search(question)) == []
    assert opened(root).semantic_on(model).unwrap().embedded == 5
    assert refs(opened(root).search(question)) == ["file:handbook.md#handbook"]


def test_only_new_text_is_embedded_and_a_submodule_follows_its_superproject(root, model, tmp_path):
    outer = new_repo(tmp_path / "outer")
    add_submodule(outer, root, "shop")
    opened(outer).semantic_on(model).unwrap()
    (outer / ".git/kontext/cache.sqlite3").unlink()
    save(outer / "shop", entry("mail", "Invoices go out by email"))
    reports = []
    session = open_session(outer / "shop", os.environ).unwrap()
    watched = session._replace(progress=lambda *report: reports.append(report))
    assert refs(perform(watched, SearchRequest("how do customers receive bills?")))[0] == "kx:mail"
    assert [report for report in reports if report[0] == "Embedding"] == [("Embedding", 0, 1)]
    (outer / ".git/kontext/vectors.sqlite3").write_bytes(b"junk" * 2000)
    assert refs(opened(outer).search(PARAPHRASE, kinds=["decision"])) == ["kx:shop/carts"]


@pytest.mark.parametrize("damage", ["missing", "cut", "flipped", "tokenizer"])
def test_a_missing_or_damaged_model_gives_one_note_and_the_words(root, model, tmp_path, damage):
    folder, workspace = Path(shutil.copytree(model, tmp_path / "model")), opened(root)
    by_words = refs(workspace.search("why do carts expire?"))
    workspace.semantic_on(str(folder)).unwrap()
    file = folder / ("tokenizer.json" if damage == "tokenizer" else "onnx/model_quantized.onnx")
    data = file.read_bytes()
    file.unlink()
    if damage != "missing":
        at = len(data) // 2
        file.write_bytes(data[:at] + (b"\1\2" + data[at + 2 :] if damage == "flipped" else b""))
    answer = workspace.search("why do carts expire?")
    assert refs(answer) == by_words and [n.code for n in answer.unwrap().notes] == ["bad_model"]
    assert [note.code for note in workspace.semantic_status().unwrap().notes] == ["bad_model"]
    if damage != "flipped":
        assert workspace.semantic_on(str(folder)).failure().code == "bad_model"


def test_the_model_is_taken_from_the_hub_only_as_pinned(root, model, tmp_path):
    weights = "onnx/model_quantized.onnx"
    served = {name: Path(model, name).read_bytes() for name in ("tokenizer.json", weights)}
    asked = set()

    class Hub(BaseHTTPRequestHandler):
        def do_HEAD(self):
            revision, _, name = self.path.partition("/resolve/")[2].partition("/")
            if name not in served:
                return self.send_error(404)
            asked.add(revision)
            self.send_response(200)
            self.send_header("Content-Length", str(len(served[name])))
            self.send_header("ETag", hashlib.sha256(served[name]).hexdigest())
            self.send_header("X-Repo-Commit", revision)
            self.end_headers()
            return self.wfile.write(served[name] if self.command == "GET" else b"")

        do_GET = do_HEAD

    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as hub:
        threading.Thread(target=hub.serve_forever, daemon=True).start()
        own = {"HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}", "HF_HOME": str(tmp_path)}
        sound, served[weights] = served[weights], served[weights][:-1] + b"!"
        assert "SHA-256" in program.error(root, "semantic", "on", env=os.environ | own)["message"]
        served[weights] = sound
        assert program.answer(root, "semantic", "on", env=os.environ | own)["enabled"]
        hub.shutdown()
    assert asked == {Path(model).name}


def test_identifiers_and_other_languages_lose_nothing(tmp_path, model):
    root = corpus.build(tmp_path)
    before = relevance.ranks(relevance.kontext_search(root))
    opened(root).semantic_on(model).unwrap()
    after = relevance.ranks(relevance.kontext_search(root))
    for question, rank in before.items():
        if question.group not in ("inflections", "questions") and rank:
            assert after[question] <= rank, question
    assert relevance.recall_at_3(after.values()) >= relevance.recall_at_3(before.values())
