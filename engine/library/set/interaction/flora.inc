; Plants.

; A tree is a pillar: it stands frozen until `pillar_fall`, which raises "fallen".
{"tree"
  {on "blown" overload}
  {blast_absorption 0.3}
  {inflammation_time 6}
  {on spawn {ani_play "sway" loop}}
  ; Leaves don't splinter, so this replaces the handler of "wood" and calls it for the trunk only.
  {on bullet_hit overload
    {if volume "crown" {spawn "leaves"} else {inherited}}}
  {on pierce {if volume "trunk" {if bullet "shell" {if rand 0.6 {pillar_fall}}}}}
  {on blast {if volume "trunk" {if min_energy 2.5 {pillar_fall}}}}
  {on contact {if effector "tank" {if min_speed 3 {pillar_fall}}}}
  {on "burn" {if not burned {burn time 40 10} {tex_morph "scorched" 10 "charred" 1}}}
  {on "fallen"
    {ani_stop "sway"}
    {start_sound "fall.tree"}
    {volumes disable obstacle visible}}
  {on ground_hit {if fallen {if volume "crown" {spawn "leaves"}}}}}
