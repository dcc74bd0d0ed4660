; What all vehicles share. Damage breaks components; "review" then works out what still runs.
; A vehicle whose "body" is broken is knocked out, and one that has had "explosion" is dead.

{"vehicle"
  {inflammation_time 8}
  {on spawn
    {link_sound "engine" "engine.idle"}
    {add_view "exhaust_smoke" "exhaust" "engine"}
    {add_view "black_smoke" "wreck" "engine"}}

  ; The game raises "engine_on" and "engine_off"; the engine raises "move_on" and "move_off".
  {on "engine_on" {if work "engine" {play_sound "engine" 1} {view start "exhaust"}}}
  {on "engine_off" {stop_sound "engine"} {view pause "exhaust"}}
  {on "move_on" {ani_play "roll" loop resume}}
  {on "move_off" {ani_stop "roll"}}

  {on break {call "review"} {if component "engine" {call "engine_off"}}}
  {on repair {call "review"}}
  {on operatable on {call "review"}}
  {on operatable off {call "review"} {call "engine_off"}}
  {on "review"
    {if not operatable {chassis_work 0}
     else not work "body" {chassis_work 0}
     else not work "engine" {chassis_work 0}
     else not work "mover" {chassis_work 0}
     else {chassis_work 1}}}

  {on pierce
    {if volume "engine" {if bullet "shell" {if rand 0.35 {call "burn"}}}
     else volume "fuel" {if bullet "shell" {call "burn"} else rand 0.1 {call "burn"}}}}

  ; A fall of 10 m ends at 50 km/h, and one of 25 m at 80.
  {on ground_hit {if min_speed 80 {call "wrecked"} else min_speed 50 {call "crashed"}}}
  {on "crashed" {components "body" disable work} {for_each_link {health_damage_count 40 "shaken" "wounded" "killed" "killed"}}}
  {on "wrecked" {components "body" disable work} {kill_crew}}
  {on "blown" overload}

  ; From a gate that comes down on it, or a hazard.
  {on damage {if min_energy 100 {components "body" disable work} {kill_crew}}}

  ; The crew has a few seconds to get out.
  {on "burn"
    {if not burned
      {burn time 60 15}
      {view start "wreck"}
      {components "engine" disable work}
      {delay 1.5 0.5 {call "abandon"}}
      {delay 12 6 {call "explosion"}}}}
  {on "abandon"
    {crew_enable group "crew" 0}
    {crew_enable group "passengers" 0}
    {crew_emit force}}

  {on "explosion"
    {("_first_time" flag(exploded))
      {kill_crew}
      {die}
      {components disable work repair}
      {able select 0 examine 0}
      {view stop "exhaust"}
      {view start "wreck"}
      {spawn "explosion_big" noposition nonormal}
      {start_sound "explosion.vehicle"}
      {call "blow_up"}
      {clear_inventory}}}}
