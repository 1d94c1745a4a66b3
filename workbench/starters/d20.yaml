# After a # comes a comment. Indent with spaces.
title: d20, roll over
about: Roll a d20, add a bonus, and try to reach the difficulty.
characters: d20

constants:  # numbers that any rule can use
  heavy_penalty: 4
  heavy_damage: 3

scales:  # words in order, here some with a value
  Difficulty: {easy: 8, normal: 12, hard: 16}
  Blow: [quick, heavy]

sheets:  # a character's fields; `=` sets a default
  Character:
    fields:
      name: text = ""
      bonus: int = 2
      armor: int = 12
      hp: 0.. = 10

rules:
  check:
    about: Try something risky.
    inputs:  # what a player gives
      bonus: int
      difficulty: Difficulty = normal
    steps:  # each is worked out once; others can use it
      total: 1d20 + bonus
      success: total >= difficulty.value
    result: success
    examples:  # these are tested after each edit
      - {given: {bonus: 2}, dice: [12], expect: {success: true}}

  attack:
    about: Reach the target's armor to hit. A heavy blow is harder to land, and hurts more.
    inputs:
      attacker: Character
      target: Character
      blow: Blow = quick
    steps:
      total: 1d20 + attacker.bonus - (if blow == heavy then heavy_penalty else 0)
      hit: total >= target.armor
      damage:
        when hit and blow == heavy: 1d6 + heavy_damage
        when hit: 1d6
        otherwise: 0
    updates:  # what changes on the sheets
      target.hp: max(0, target.hp - damage)
    says:
      when hit: "{attacker} hits {target} for {damage}."
      otherwise: "{attacker} misses {target}."
    examples:
      - {given: {attacker: ash, target: brute}, dice: [18, 4], expect: {hit: true}}

  fight:
    about: The hero picks a blow, and the foe strikes back, until one of them falls.
    inputs:
      hero: Character
      foe: Character
    do:  # in order, once a round
      blow:
        choose: Blow
        prompt: "{foe} has {foe.hp} hp. Which blow?"
        habit: quick  # what the odds assume
      strike: attack(hero, foe, blow)
      when foe.hp > 0:
        reply: attack(foe, hero)
      hero_wins: foe.hp == 0
    until: hero.hp == 0 or foe.hp == 0
    result: hero_wins
    goal: most hero_wins  # what best play aims for
    says:
      when hero_wins: "{hero} beats {foe}."
      otherwise: "{foe} beats {hero}."
    examples:
      - given: {hero: ash, foe: brute}
        choices: [heavy, heavy]
        dice: [20, 6, 1, 20, 6]
        expect: {hero_wins: true}
