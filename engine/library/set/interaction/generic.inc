; Materials: how a thing slides and bounces, how much of a blast each of its volumes takes (in kg of
; TNT), and what a hit on it looks like. No kind is named "sparks" or "dust": spawning those is a
; cue, which tells the game where to draw them.

; Marks a hit with one effect for bullets and another for shells.
(define "_hit_effects"
  {on bullet_hit
    {if bullet "shell" {spawn "%effect_big"} else {spawn "%effect"}}
    {start_sound "hit.%sound"}})

; Runs the actions that follow it only once in an entity's life. An entity gets its own blast too,
; so whatever explodes needs this.
(define "_first_time" if not "%flag" {set "%flag"})

{"steel"    {friction 0.6} {restitution 0.2}  {blast_absorption 0.5}  ("_hit_effects" effect(sparks) sound(steel))}
{"wood"     {friction 0.7} {restitution 0.25} {blast_absorption 0.15} ("_hit_effects" effect(splinters) sound(wood))}
{"brick"    {friction 0.9} {restitution 0.1}  {blast_absorption 2}    ("_hit_effects" effect(dust) sound(stone))}
{"concrete" {friction 0.9} {restitution 0.1}  {blast_absorption 5}    ("_hit_effects" effect(dust) sound(stone))}
{"sand"     {friction 1.5} {restitution 0}    {blast_absorption 0.8}  ("_hit_effects" effect(dust) sound(earth))}
{"flesh"    {friction 1}   {restitution 0}    {blast_absorption 0.05} ("_hit_effects" effect(blood) sound(flesh))}

; A blast throws whatever is loose and light enough. What has a rule of its own for that overloads "blown".
{"generic"
  {on blast_hit {if min_mass 0 {if min_energy 0.2 {call "blown"}}}}
  {on "blown"
    {if min_mass 2000
     else min_mass 200 {if min_energy 4 {impulse up 1 0.5 dir 1.5 0.5}}
     else min_mass 20 {if min_energy 1 {impulse up 2 1 dir 3 1}}
     else min_energy 1 {impulse up 3 1 dir 7 2}
     else {impulse up 1 0.5 dir 2 1}}}}
