; Simple things: loose pieces, and all that is made to go off.

; Whatever has been torn off something else. Blasts throw it about, and small pieces don't stay long.
{"part"
  {on "blown" overload}
  {on blast_hit {if min_energy 0.5 {impulse up 2 1 dir 3 1}}}
  {on ground_hit {if min_speed 15 {start_sound "fall.debris"}}}}
{"small part"
  {blast_absorption 0}
  {on spawn {delay 20 5 {hide 2}}}}

; An item goes off with the effects of its round: see {item} in entities/ordnance.inc.
{"ordnance"
  {on "blown" overload}
  {blast_absorption 0}
  {on "detonate"
    {if not "spent"
      {set "spent"}
      {spawn "explosion" nonormal}
      {start_sound "explosion.small"}
      {stuff_detonate}
      {delete}}}
  ; A near blast sets it off too, a moment later.
  {on blast_hit {if min_energy 3 {delay 0.05 0.03 {call "detonate"}}}}}

; Its pin is out when it comes into the world.
{"ordnance grenade"
  {restitution 0.3}
  {on spawn {delay 4 0.3 {call "detonate"}}}}

; The trigger is a volume that reports what enters it. A man isn't heavy enough for a tank mine.
{"ordnance mine"
  {on overlap begin
    {if effector "vehicle" {call "detonate"}
     else tagged "light" {if effector "flesh" {call "detonate"}}}}
  {on pierce {if rand 0.5 {call "detonate"}}}}
{"ordnance mine antipersonnel"
  {on spawn {tags add "light"}}}

; A bullet makes it leak, and may light it. A shell or a blast bursts it: it flies up burning,
; sets off its neighbours, and is gone when it comes down.
{"fuel_barrel"
  {on "blown" overload}
  {blast_absorption 0.1}
  {inflammation_time 1.5}
  {on spawn {add_view "fuel_leak" "leak" "body"}}
  {on pierce
    {if bullet "shell" {call "burst"}
     else {view start "leak"} {if rand 0.25 {call "burn"}}}}
  {on blast_hit
    {if min_energy 0.8 {delay 0.25 0.15 {call "burst"}}
     else min_energy 0.2 {impulse dir 1 0.5}}}
  {on "burn" {if not burned {burn time 10} {delay 3 1 {call "burst"}}}}
  {on "burst"
    {("_first_time" flag(burst))
      {view stop "leak"}
      {if stuff_filled "fuel" 20
        {spawn "fireball" noposition nonormal}
        {start_sound "explosion.fuel"}
        {blastwave c4 1.5 r0 2 r1 5 offset 0 0 9}
        {fire radius 3.5 heating 1 time 8}
        {clear_inventory}
        {impulse up 11 4 rnd_dir 2 1 cx 0 2 cy 0 2 com}
        ; It is in the way of nothing while it flies, and must be in the air before a landing counts.
        {volumes disable bullet blast contact obstacle}
        {delay 0.3 {set "flying"}}
        {delay 6 {hide 0.5}}
       else
        {hide 1}}}}
  {on ground_hit {if "flying" {spawn "burning_puddle" nonormal} {delete}}}}
