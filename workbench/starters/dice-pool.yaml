# After a # comes a comment. Indent with spaces.
title: Dice pool
about: Roll a handful of d6, and count the fives and sixes.
characters: dice-pool

constants:  # numbers that any rule can use
  lowest_hit: 5
  all_out_dice: 2

scales:  # words in order, here some with a value
  Difficulty: {easy: 1, normal: 2, hard: 3}
  Tactic: [steady, all_out]

sheets:  # a character's fields; `=` sets a default
  Character:
    fields:
      name: text = ""
      prowess: 1..12 = 4
      guard: 0.. = 0
      hp: 0.. = 5

rules:
  check:
    about: Try something risky. The difficulty is the number of hits that you need.
    inputs:  # what a player gives
      pool: 1..20
      difficulty: Difficulty = normal
    steps:  # each is worked out once; others can use it
      roll: (pool)d6
      hits: count(roll, >= lowest_hit)
      success: hits >= difficulty.value
    result: success
    examples:  # these are tested after each edit
      - {given: {pool: 5}, dice: [6, 6, 6, 1, 2], expect: {success: true}}

  attack:
    about: Each hit beyond the target's guard is a point of damage.
    inputs:
      attacker: Character
      target: Character
      extra_dice: 0.. = 0
    steps:
      roll: (attacker.prowess + extra_dice)d6
      hits: count(roll, >= lowest_hit)
      damage: max(0, hits - target.guard)
    updates:  # what changes on the sheets
      target.hp: max(0, target.hp - damage)
    says:
      when damage > 0: "{attacker} hits {target} for {damage}."
      otherwise: "{attacker} does {target} no harm."
    examples:
      - {given: {attacker: vesper, target: thug}, dice: [1, 1, 2, 2], expect: {damage: 0}}

  fight:
    about: Two trade attacks until one falls. Going all out gives both of them more dice.
    inputs:
      hero: Character
      foe: Character
    do:  # in order, once a round
      tactic:
        choose: Tactic
        prompt: "{foe} has {foe.hp} hp. Which tactic?"
        habit: steady  # what the odds assume
      extra: if tactic == all_out then all_out_dice else 0
      strike: attack(hero, foe, extra)
      when foe.hp > 0:
        reply: attack(foe, hero, extra)
      hero_wins: foe.hp == 0
    until: hero.hp == 0 or foe.hp == 0
    result: hero_wins
    goal: most hero_wins  # what best play aims for
    says:
      when hero_wins: "{hero} beats {foe}."
      otherwise: "{foe} beats {hero}."
    examples:
      - given: {hero: vesper, foe: thug}
        choices: [all_out]
        dice: [6, 6, 6, 6, 6, 6]
        expect: {hero_wins: true}
