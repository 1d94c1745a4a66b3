# After a # comes a comment. Indent with spaces.
title: 2d6, three outcomes
about: Roll 2d6 and add a stat, for a miss, a partial success or a full one.
characters: three-outcomes

constants:  # numbers that any rule can use
  press_harm: 1

scales:  # words in order
  Outcome: [miss, partial, full]
  Approach: [hold, press]

sheets:  # a character's fields; `=` sets a default
  Character:
    fields:
      name: text = ""
      edge: -3..4 = 1
      harm: 1.. = 2
      hp: 0.. = 6

rules:
  check:
    about: Try something risky.
    inputs:  # what a player gives
      stat: int
    steps:  # each is worked out once; others can use it
      total: 2d6 + stat
      outcome:
        lookup: total
        6-: miss
        7-9: partial
        10+: full
    examples:  # these are tested after each edit
      - {given: {stat: 1}, dice: [6, 6], expect: {outcome: full}}

  attack:
    about: >
      Only the attacker rolls. You deal harm unless you miss, and take it unless you fully
      succeed. Pressing raises the harm on both sides.
    inputs:
      attacker: Character
      target: Character
      approach: Approach = hold
    steps:
      outcome: check(attacker.edge)
      extra: if approach == press then press_harm else 0
      dealt: if outcome == miss then 0 else attacker.harm + extra
      taken: if outcome == full then 0 else target.harm + extra
    result: dealt
    updates:  # what changes on the sheets
      target.hp: max(0, target.hp - dealt)
      attacker.hp: max(0, attacker.hp - taken)
    says: "{attacker} deals {dealt} harm to {target}, and takes {taken}."
    examples:
      - {given: {attacker: juniper, target: wolf}, dice: [6, 6], expect: {taken: 0}}

  fight:
    about: The hero attacks until one of the two falls, and wins only if still standing.
    inputs:
      hero: Character
      foe: Character
    do:  # in order, once a round
      approach:
        choose: Approach
        prompt: "{hero} has {hero.hp} hp, and {foe} has {foe.hp}. Hold or press?"
        habit: hold  # what the odds assume
      clash: attack(hero, foe, approach)
      hero_wins: foe.hp == 0 and hero.hp > 0
    until: hero.hp == 0 or foe.hp == 0
    result: hero_wins
    goal: most hero_wins  # what best play aims for
    says:
      when hero_wins: "{hero} beats {foe}."
      otherwise: "{hero} falls."
    examples:
      - given: {hero: juniper, foe: wolf}
        choices: [press, press]
        dice: [6, 6, 6, 6]
        expect: {hero_wins: true}
