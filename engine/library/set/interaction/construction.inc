; Walls, sandbags and crates. What stands in pieces loses them one by one, and each piece that is gone
; lets the next blast through.

{"construction"
  ; The event's volume flies off as a piece with the same absorption, until that fades.
  {on "knock_out"
    {spawn "dust_big" nonormal}
    {tear bone from_volume props "small part" {volumes disable obstacle} {impulse up 2 1 dir 4 2}}}}

{"construction brick"
  {on blast {if min_energy 2.5 {call "knock_out"}}}
  {on pierce {if bullet "shell" {if rand 0.5 {call "knock_out"}}}}
  {on contact {if effector "tank" {if min_speed 4 {for_each_volume {call "knock_out"}}}}}}

{"construction concrete"
  {on blast {if min_energy 10 {call "knock_out"}}}}

; Sand swallows bullets and splinters, but a shell that lands close scatters the bags.
{"sandbag"
  {blast_absorption 1.2}
  {on blast {if min_energy 4 {call "knock_out"}}}
  {on contact {if effector "tank" {volumes disable all} {hide 0.5}}}}

{"construction wood"
  {on "blown" overload}
  {on contact {if min_impact 5000 {call "smash"}}}
  {inflammation_time 3}
  {on blast_hit
    {if min_energy 1 {call "smash"} else min_energy 0.2 {impulse up 1 0.5 dir 2 1}}}
  {on pierce {if bullet "shell" {call "smash"}}}
  {on "burn" {if not burned {burn time 15} {fire radius 1.5 heating 1 time 15} {delay 15 {hide 2}}}}
  {on "smash" {spawn "splinters_big" noposition} {delete}}}
