"""The store checks and saves a label in one step, since other tabs and raters share it."""

from judge.store.database import Store
from judge.store.labels import SETTLED, NewLabel, add_entries, remove_entry, saved_entries

PASS, FAIL = [NewLabel("random", 0, True)], [NewLabel("random", 0, False), NewLabel("uncertain", 0, False)]


def test_labels_are_saved_only_if_the_raters_last_one_is_the_one_that_was_seen():
    store = Store()
    assert add_entries(store, "row", "ann", PASS, "", seen=0)
    (first,) = saved_entries(store)
    assert add_entries(store, "row", "bob", PASS, "", seen=0)
    assert not add_entries(store, "row", "ann", FAIL, "", seen=0)
    assert not add_entries(store, "row", "ann", [NewLabel(SETTLED, 0, True)], "", seen=first.id)
    assert add_entries(store, "row", "ann", FAIL, "", seen=first.id)
    assert not remove_entry(store, first)
    assert remove_entry(store, saved_entries(store)[-1])
    assert [(it.rater, it.passed) for it in saved_entries(store)] == [("bob", True), ("ann", False)]
