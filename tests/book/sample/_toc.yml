format: jb-book
root: chapters/index
chapters:
  - glob: chapters/[0-9]*
  - file: chapters/models-08
  - file: chapters/course-3
  - file: chapters/lists
