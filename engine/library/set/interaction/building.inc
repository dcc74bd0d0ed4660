; Houses. Each wall is a component, with a breached look in the kind's `_x` model and a heap of rubble
; in its `_xx` model. When two walls are rubble, the rest and the roof come down.

{"building"
  {inflammation_time 30}
  {on pierce
    {if volume "wall" {if bullet "shell" {if rand 0.3 {component disable work}}}}}
  {on blast
    {if volume "wall"
      {if min_energy 5 {component disable work repair}
       else min_energy 1.8 {if work {component disable work} else {component disable repair} {call "review"}}}
     else volume "roof"
      {if min_energy 4 {call "collapse"}}}}
  {on contact
    {if effector "tank" {if volume "wall" {if min_speed 5 {component disable work repair}}}}}

  {on break {spawn "dust_big" nonormal} {start_sound "break.wall"} {call "review"}}
  {on "review" {if destroyed "wall" 2 {call "collapse"}}}
  {on "collapse"
    {("_first_time" flag(collapsed))
      {area disable "inside"}
      {components disable work repair}
      {tear bone "roof" props "wood big part" {impulse up 0.5 rnd_dir 0.5 cx 0 30 cy 0 30 com}}}}
  {on "burn" {if not burned {burn time 120} {delay 45 15 {call "collapse"}}}}}

; The walls of a maze, which has no materials.
{"walls" {blast_absorption 5}}
