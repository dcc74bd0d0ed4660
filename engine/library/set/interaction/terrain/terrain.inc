; Terrains, by the names that {terrain} gives the ground. `hit` comes when a body lands on one, with that
; body as its target, and `detonate` when a round ends on it.

(define "_landing"
  {on hit {if min_mass 200 {spawn "%effect_big" nonormal} else min_speed 10 {spawn "%effect" nonormal}}}
  {on detonate {if bullet "bullet" {spawn "%effect" nonormal} else {spawn "%crater" nonormal}}})

{"ground" ("_landing" effect(dust) crater(crater))}
{"road"  {friction 1.2} {restitution 0.4} ("_landing" effect(dust) crater(scorch_mark))}
{"sand"  {friction 2}   {restitution 0}   ("_landing" effect(dust) crater(crater))}
{"swamp" {friction 3}   {restitution 0}   ("_landing" effect(mud) crater(mud_big))}
{"water" {friction 3}   {restitution 0}   ("_landing" effect(splash) crater(splash_big))}
{"ice"   {friction 0}   {restitution 0.2} ("_landing" effect(chips) crater(ice_hole))}
