format: jb-book
root: chapters/index
parts:
  - caption: Solutions
    chapters:
      - glob: chapters/[0-9]*
  - caption: The book's models
    chapters:
      - glob: chapters/models-*
  - caption: Course homework
    chapters:
      - file: chapters/homework-by-year
      - glob: chapters/course-[0-9]
  - caption: Appendices
    chapters:
      - file: chapters/about
      - file: chapters/by-topic
      - file: chapters/by-data-set
      - file: chapters/where-we-differ
      - file: chapters/answer-key
      - file: chapters/from-r-to-python
      - file: chapters/notebooks
      - file: chapters/teaching
      - file: chapters/package-reference
      - file: chapters/bibliography
