from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kontext.domain.projects import editing, lifecycle
from kontext.domain.projects.context import CONTEXT_BYTES, assemble_context, frame_body
from kontext.domain.projects.conversation import Text, ToolCall, fold_events, restore_history
from kontext.domain.projects.project import Pinned
from tests.properties.projects.samples import context_of, new_project, new_task, pin

markup = st.lists(st.sampled_from(['"', "<", ">", "\n", "</context>", "</asset>"]) | st.text())
markup = markup.map("".join)
WRAPPERS = {
    "opencode": "[{uri}]\n{text}",
    "codex": '{uri}\n<context ref="{uri}">\n{text}\n</context>',
    "resource block": "{uri}",
}


@given(name=markup, pieces=st.lists(markup, min_size=1, max_size=4))
def test_no_body_escapes_its_frame(name, pieces):
    body = ""
    for piece in pieces:  # each body quotes the frame that the one before was given
        body += piece
        framed = frame_body("asset", name, "abc", "Data.", body)
        opening, closing = framed.split("\n")[0], framed.split("\n")[-1]
        assert framed.count(closing) == 1 and framed.endswith(f"\n\n{body}\n{closing}")
        assert (opening.count("<"), opening.count(">")) == (1, 1)
        body = framed


def test_each_thing_goes_to_its_own_output():
    project = editing.add_todo(new_project(assets=["spec"]), "todo-1", "Ship\n" + "x" * 99)
    skill = Pinned("skill-1", "tidy", pin("SKILL.md"))
    project = editing.add_skill(project.unwrap().value, skill).unwrap().value
    context = context_of(new_task(project, "Look", ["spec", "todo-1", "skill-1", "spec"])).unwrap()
    for wanted in ("Shop", "Be brief.", "x" * 99, "body of SKILL.md"):
        assert wanted in context.system and wanted not in context.message
    [spec] = context.references
    assert "body of spec" in spec.text and "body of spec" not in context.system + context.message
    assert context.message.startswith("Look") and "spec" in context.message

    follow_up = lifecycle.compose_message(project, "More", ["todo-1", "skill-1"]).unwrap()
    task = lifecycle.queue_follow_up(new_task(project), follow_up).value
    first, second = context_of(task).unwrap(), context_of(task, 2).unwrap()
    assert second.system == first.system and len(second.references) == 2


def test_a_bare_task_needs_no_system_channel():
    assert not context_of(new_task(new_project(""))).unwrap().instructs


def test_refusals_name_the_reference():
    task = new_task(new_project(assets=["first", "second"]), ids=["first", "second"])
    overfull = context_of(task, body=lambda _: "x" * (CONTEXT_BYTES // 2)).failure()
    assert overfull.code == "limit" and "second" in overfull.message
    unreadable = assemble_context(task, task.messages[0], {pin("first"): ""}).failure()
    assert unreadable.code == "pin_unreadable" and "second" in unreadable.message


@given(
    texts=st.lists(st.sampled_from(["go", "go on", "/go", "kontext://task-1/1/spec"]), max_size=5),
    attach=st.lists(st.booleans(), min_size=5, max_size=5),
    wrapper=st.sampled_from(sorted(WRAPPERS.values())),
    body=markup,
)
def test_replayed_attachments_become_chips_again(texts, attach, wrapper, body):
    project = new_project(assets=["spec"])
    task = new_task(project, "go", ["spec"])
    for text, attached in zip(texts, attach, strict=False):
        message = lifecycle.compose_message(project, text, ["spec"] * attached).unwrap()
        task = lifecycle.queue_follow_up(task, message).value
    task = lifecycle.report(task, "completed", "", "me").unwrap().value
    replay = []
    for message in task.messages:
        context = context_of(task, message.number, lambda _: body).unwrap()
        pasted = [wrapper.format(uri=one.uri, text=one.text) for one in context.references]
        replay += [
            Text(str(message.number), f"{x}\n", "prompt") for x in [context.message, *pasted]
        ]
    shown = [(item.number, item.text, len(item.chips)) for item in restore_history(task, replay)]
    assert shown == [(one.number, one.text, len(one.references)) for one in task.messages]


def test_a_message_sent_from_elsewhere_is_shown_as_it_is():
    [item] = restore_history(new_task(new_project()), [Text("1", "typed in the agent", "prompt")])
    assert (item.text, item.number) == ("typed in the agent", None)


def test_text_accumulates_and_other_events_replace():
    events = [
        Text("a", "x", "answer"),
        ToolCall("b"),
        Text("a", "y", "answer"),
        ToolCall("b", "ls"),
    ]
    assert fold_events(events) == [Text("a", "xy", "answer"), ToolCall("b", "ls")]


@pytest.mark.parametrize("text", ["", " \n", "a\0b", "\udcff", "x" * 70_000], ids=range(5))
def test_a_message_must_be_text_of_some_sensible_length(text):
    assert "message" in lifecycle.compose_message(new_project(), text, []).failure().message


def test_an_archived_project_takes_no_message():
    archived = replace(new_project(), archived=True)
    assert "Shop" in lifecycle.compose_message(archived, "Go", []).failure().message
