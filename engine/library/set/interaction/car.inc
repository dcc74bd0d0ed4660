; Cars: thin sheet metal, wheels that come off, and a crew in the open.

; Wheels, for cars and motorcycles alike.
{"wheeled"
  {on pierce
    {if volume "wheel"
      {if bullet "shell" {call "lose_wheel"} else rand 0.4 {component disable work}}}}
  {on blast
    {if volume "wheel"
      {if min_energy 3 {call "lose_wheel"} else min_energy 1 {component disable work}}}}
  ; `call` keeps the event's volume, so this still knows which wheel it was.
  {on "lose_wheel"
    {component disable work repair}
    {tear bone from_volume props "steel small part" {impulse up 3 1 dir 4 2}}}}

{"car"
  {blast_absorption 0.2}
  {on pierce {if volume "body" {if bullet "shell" {if rand 0.5 {components "body" disable work}}}}}
  {on blast_hit
    {if min_energy 4 {call "explosion"}
     else min_energy 1.5 {components "body" disable work} {impulse up 1.5 0.5 dir 1 0.5} {if rand 0.3 {call "burn"}}}}
  ; In joules: a car at 60 km/h has 170,000.
  {on contact
    {if min_impact 600000 {call "wrecked"}
     else min_impact 150000 {call "crashed"}
     else effector "tank" {if min_speed 8 {components "body" disable work}}}}
  {on load {if min_load 8000 {if work "body" {call "wrecked"}}}}
  {on "blow_up"
    {blastwave c4 1 r0 2 r1 6 bone "engine"}
    {fire radius 3 heating 1 time 15 follow}
    {impulse up 3.5 1 cx 0 10 cy 0 6 com}}}
