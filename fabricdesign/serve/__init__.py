"""The `serve` command: the review in a browser, kept current while the intent is edited.

`command` starts the web server of `app`. That reads and saves the `intent_file`, changes its text with `text_edits`,
and hands the work of designing to `workers`, which run `jobs` in a process that can be ended at any moment.
"""
