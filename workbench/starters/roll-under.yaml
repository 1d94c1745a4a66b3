# After a # comes a comment. Indent with spaces.
title: d100, roll under
about: Roll a d100, and try to get your skill or less.
characters: roll-under

constants:  # numbers that any rule can use
  careful_bonus: 20
  careful_damage: 2

scales:  # words in order, here some with a value
  Difficulty: {easy: 20, normal: 0, hard: -20}
  Stance: [bold, careful]

sheets:  # a character's fields; `=` sets a default
  Character:
    fields:
      name: text = ""
      combat: 0..100 = 50
      armor: 0.. = 0
      hp: 0.. = 10

rules:
  check:
    about: Try something risky. A tenth of the target or less is a critical success.
    inputs:  # what a player gives
      skill: 0..100
      difficulty: Difficulty = normal
    steps:  # each is worked out once; others can use it
      target: skill + difficulty.value
      roll: 1d100
      success: roll <= target
      critical: roll <= target // 10
    result: success
    examples:  # these are tested after each edit
      - {given: {skill: 55}, dice: [30], expect: {success: true}}

  attack:
    about: Roll under your combat skill. A careful blow lands more often, and does little harm.
    inputs:
      attacker: Character
      target: Character
      stance: Stance = bold
    steps:
      aim: attacker.combat + (if stance == careful then careful_bonus else 0)
      hit: 1d100 <= aim
      damage:
        when hit and stance == careful: careful_damage
        when hit: max(0, 1d8 - target.armor)
        otherwise: 0
    updates:  # what changes on the sheets
      target.hp: max(0, target.hp - damage)
    says:
      when hit: "{attacker} hits {target} for {damage}."
      otherwise: "{attacker} misses {target}."
    examples:
      - {given: {attacker: rook, target: ghoul}, dice: [20, 5], expect: {hit: true}}

  fight:
    about: The hero picks a stance, and the foe strikes back, until one of them falls.
    inputs:
      hero: Character
      foe: Character
    do:  # in order, once a round
      stance:
        choose: Stance
        prompt: "{foe} has {foe.hp} hp. Which stance?"
        habit: bold  # what the odds assume
      strike: attack(hero, foe, stance)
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
      - given: {hero: rook, foe: ghoul}
        choices: [bold, bold]
        dice: [5, 8, 99, 5, 8]
        expect: {hero_wins: true}
