# After a # comes a comment. Indent with spaces.
title: Just one check
about: Roll 2d6, add your skill, and try to reach the difficulty.

constants:  # numbers that any rule can use
  great_margin: 4

scales:  # words in order, here each with a value
  Difficulty: {easy: 6, normal: 8, hard: 10}

rules:
  check:
    about: Try something risky.
    inputs:  # what a player gives; `=` sets a default
      skill: int
      difficulty: Difficulty = normal
    steps:  # each is worked out once; others can use it
      total: 2d6 + skill
      success: total >= difficulty.value
      great: total >= difficulty.value + great_margin
    result: success
    examples:  # `houserule check` tests these
      - {given: {skill: 1}, dice: [3, 4], expect: {total: 8, success: true}}
      - {given: {skill: 1}, odds: {success: 7/12}}
