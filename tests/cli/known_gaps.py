"""Cases in which the engine is still wrong. They run, and fail the suite once they pass.

docs/simulation.md lists the same for users.
"""

KNOWN_GAPS = {
    "test_a_post_topples_once_its_weight_is_past_its_foot": (
        "a slender post leans on its soft contact, and falls at 98% of its toppling slope",
        ["0.98-0.02-0.1-cylinder", "0.98-0.05-1-box", "0.98-0.05-1-cylinder", "0.98-0.05-1-hull",
         "0.98-0.05-1-mesh"]),
    "test_an_untidy_column_settles": (
        "a tall column stands, but still sways by millimetres after ten seconds",
        ["0.02-box-0.5-20-0.02"]),
    "test_bobbing_decays_as_the_drag_says": (
        "buoyancy is implicit, which damps bobbing that is quick beside the step",
        ["150-0-60-4", "150-0-60-1", "250-0.5-60-1"]),
    "test_what_fuzzing_has_found_stays_fixed": (
        "a rope that is far too short is drawn in by real impulses, as a winch must be",
        ["rope-too-short-between-pinned-bodies", "short-rope-snatches-a-small-cone"]),
}
