; Motorcycles. Anything that would dent a car throws the rider.

{"moto"
  {blast_absorption 0.05}
  {on blast_hit
    {if min_energy 0.5 {crew_throw_off up 3 1 dir 3 1} {impulse up 1.5 0.5 dir 2 1}}
    {if min_energy 2.5 {call "explosion"}}}
  {on contact {if min_speed 25 {crew_throw_off up 2 0.5 forward 5 2} {components "body" disable work}}}
  {on pierce {if bullet "shell" {components "body" disable work}}}
  {on "blow_up"
    {blastwave c4 0.4 r0 1 r1 3 bone "engine"}
    {fire radius 1.5 heating 1 time 8 follow}
    {impulse up 3 1 com}}}
