"""One renderer for each switch OS that gets configs.

A renderer is named after its OS and defines `PLATFORM`. The OS's facts are in `fabricdesign/nos/data/`, and its
templates are in the folder of its name under `templates/`.
"""
