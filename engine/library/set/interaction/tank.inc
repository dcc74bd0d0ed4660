; Tanks. The crew is out of reach inside, so only these rules can hurt it.

; A round that comes in throws splinters about: each of these men has a chance of being hit.
(define "_splinters" {if rand %chance {kill_crew "%seat"}})

{"tank"
  {blast_absorption 6}
  {inflammation_time 25}

  {on pierce
    {if volume "hull"
      ("_splinters" seat(driver) chance(0.35))
      ("_splinters" seat(loader) chance(0.15))
      {if rand 0.4 {components "body" disable work}}
     else volume "turret"
      ("_splinters" seat(gunner) chance(0.5))
      ("_splinters" seat(commander) chance(0.5))
      ("_splinters" seat(loader) chance(0.3))
      {if rand 0.5 {component disable work}}
      {if rand 0.15 {components "body" disable work}}
     else volume "ammo"
      {if explosive_amount 10 {if rand 0.5 {delay 0.3 0.2 {call "explosion"}} else rand 0.5 {call "burn"}}}}}

  ; Walls give way to it. What is as heavy as itself doesn't.
  {on contact {if effector_mass 10000 {if min_impact 2000000 {call "crashed"}}}}

  ; Tracks give way to a mine or a near shell. The hull takes a heavy one.
  {on blast
    {if volume "track" {if min_energy 2.5 {component disable work}}
     else volume "hull"
      {if min_energy 15 {call "explosion"}
       else min_energy 5 ("_splinters" seat(driver) chance(0.5)) {if rand 0.5 {components "body" disable work}}}}}

  {on break
    {if component "turret" {ik_enable "turret" 0}
     else component "gun" {weapon_work "gun" 0}
     else component "track" {start_sound "break.track"}
     else component "body" {weapon_work "gun" 0} {delay 2 1 {call "abandon"}}}}
  {on repair
    {if component "turret" {ik_enable "turret" 1}
     else work "gun" {if work "body" {weapon_work "gun" 1}}}}

  ; With shells on board they cook off, and lift the turret out of its ring.
  {on "blow_up"
    {if explosive_amount 10
      {blastwave c4 6 r0 3 r1 12 bone "turret"}
      {tear bone "turret" props "steel big part"
        {impulse up 9 2 rnd_dir 2.5 1 cx 0 4 cy 0 4 com}}
     else
      {blastwave c4 1 r0 2 r1 6 bone "engine"}}
    {fire radius 4 heating 1 time 30}}}
