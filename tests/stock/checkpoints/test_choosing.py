"""Each undo goes further back, and never round in circles."""

import re


def versions(project, name, *texts):
    for text in texts:
        project.save()
        project.write({name: text})


def test_each_undo_goes_one_step_further_back(project):
    versions(project, "app.py", "1", "2", "3")
    project.save()
    seen = [project.undo() and project.read("app.py") for _ in range(5)]
    assert seen == ["2", "1", "COMMITTED", "COMMITTED", "COMMITTED"]


def test_new_work_is_undone_first_and_then_it_goes_on_from_where_it_was(project):
    versions(project, "app.py", "1", "2", "3")
    project.undo()
    versions(project, "app.py", "4")
    assert [project.undo() and project.read("app.py") for _ in range(2)] == ["2", "1"]


def test_after_an_undo_by_id_it_goes_back_from_there(project):
    versions(project, "app.py", "1", "2")
    second = project.latest()
    versions(project, "src/cart.py", "x", "CART")
    project.undo(second)
    project.undo()
    assert (project.read("app.py"), project.read("src/cart.py")) == ("COMMITTED", "CART")


def test_undoing_one_file_leaves_the_others_to_the_next_undo(project):
    project.save()
    project.write({"app.py": "1"})
    project.save()
    project.write({"src/cart.py": "1"})
    project.undo("app.py")
    assert (project.read("app.py"), project.read("src/cart.py")) == ("COMMITTED", "1")
    project.undo()
    assert (project.read("app.py"), project.read("src/cart.py")) == ("COMMITTED", "CART")


def test_an_undo_can_be_undone_and_done_again(project):
    project.write({"a": "1"})
    project.save()
    saved = project.tree()
    project.delete("a")
    project.write({"app.py": "stub"})
    damaged = project.tree()
    project.undo(re.search(r"hookit undo (\w+)` takes this back", project.undo())[1])
    assert project.tree() == damaged
    project.undo()
    assert project.tree() == saved


def test_it_points_to_files_that_are_still_missing(project):
    project.write({"notes": "1"})
    project.save()
    first = project.latest()
    project.delete("notes")
    versions(project, "app.py", "stub")
    assert f"{first}  notes, before bash: sh cleanup.sh" in project.undo()


def test_a_log_that_keeps_changing_does_not_hide_a_deletion(project):
    project.write({"notes": "1", "a.log": "0"})
    project.save()
    project.delete("notes")
    versions(project, "a.log", "1", "2")
    assert "a.log" in project.undo()
    assert (project.read("notes"), project.read("a.log")) == ("1", "2")


def test_it_stops_once_at_what_it_only_lists_before_it_replaces_older_work(project):
    project.write({".env": "0"})
    versions(project, "app.py", "GOOD WORK")
    versions(project, ".env", "1", "2")
    assert "goes further back" in project.undo()
    assert project.read("app.py") == "GOOD WORK"
    project.undo()
    assert (project.read("app.py"), project.read(".env")) == ("COMMITTED", "2")
