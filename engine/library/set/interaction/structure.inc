; Masonry: structures that lose their blocks one by one, and fall when too few are left.
;
; What comes off keeps its parent's props and gains one: a single block is "debris", a splinter of one
; also "shard", and a piece that has lost its support "rubble".

{"masonry"
  ; In kilopascals: about what a mortar joint takes when it is pulled apart.
  {strength 600}
  {on blast
    {if min_energy 6.8 {call "burst"} else min_energy 5.2 {call "knock_out"}}}
  {on bullet_hit {if bullet "shell" {call "burst"}}}
  {on "knock_out" {volume detach {impulse up 2 1 dir 4 2 rnd_dir 1}}}
  {on "burst" {shatter 4 {impulse up 3 2 dir 5 3 rnd_dir 2 com}}}
  {on collapse {start_sound "break.wall"}}}

; Steel bars take the pull that concrete can't.
{"masonry concrete"
  {strength 2500}
  {on blast overload
    {if min_energy 14 {call "burst"} else min_energy 8 {call "knock_out"}}}}

{"rubble"
  {on "blown" overload}
  {on ground_hit {if min_speed 10 {spawn "dust_big" nonormal} {start_sound "fall.debris"}}}}

; Loose blocks are only thrown about, stop no blast worth counting, and don't stay for ever.
{"masonry debris"
  {blast_absorption 0}
  {on spawn {volumes disable obstacle} {delay 25 5 {hide 2}}}
  {on blast overload {if min_energy 1 {impulse up 2 1 dir 3 1}}}
  {on "blown" overload}}
