format: jb-book
root: chapters/index
chapters:
  - glob: chapters/[0-9]*
  - file: chapters/lists
