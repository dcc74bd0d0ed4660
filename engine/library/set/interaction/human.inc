; People. Health alone kills nobody: each `health_damage` action raises one of four events by what is
; left, and the handlers of those decide.

(define "_outcomes" "shaken" "wounded" "killed" "blown_apart")

{"human"
  {on "blown" overload}
  {inflammation_time 0.5}

  ; The first row whose tags the round has counts.
  {on bullet_hit
    {if volume "head"
      {health_damage_pierce ("_outcomes") {"shell" 1000} {"bullet" 150} {"fireball" 90}}
     else volume "legs"
      {health_damage_pierce ("_outcomes") {"shell" 300} {"rifle" 35} {"mgun" 35} {"bullet" 15} {"fireball" 40}}
     else
      {health_damage_pierce ("_outcomes") {"shell" 1000} {"rifle" 70} {"mgun" 70} {"smg" 35} {"pistol" 30} {"fireball" 60}}}}

  ; Rows of energy and loss. Lying flat halves the harm of all but a very near blast.
  {on blast_hit
    {if lying
      {health_damage_blast ("_outcomes") {0.1 0} {0.4 25} {1.2 100} {3 300} {8 700}}
     else
      {health_damage_blast ("_outcomes") {0.05 0} {0.2 25} {0.6 100} {3 300} {8 700}}}
    {if min_energy 1.5 {throw_off up 3 1 dir 3 1}
     else min_energy 0.3 {if not dead {knockdown 2 1}}}}

  {on contact
    {if effector "vehicle" {if min_speed 10 {health_damage_crush "killed" "crushed"}}
     else effector "flesh"
     else effector_mass 0 {call "struck"}}}
  ; A loose thing hurts by its energy, in joules: a brick from a roof has some 200.
  {on "struck"
    {if min_impact 3000 {health_damage_count 150 ("_outcomes")}
     else min_impact 800 {health_damage_count 60 ("_outcomes")}
     else min_impact 150 {health_damage_count 20 ("_outcomes")}}}
  {on load {if min_load 500 {call "killed"}}}
  {on ground_hit {if min_speed 50 {health_damage_count 120 ("_outcomes")}
                  else min_speed 32 {health_damage_count 30 ("_outcomes")}}}
  {on blow opponent {health_damage_blow ("_outcomes")}}
  {on "burn" {if not burned {burn time 10} {say "burning"} {delay 3 1 {call "killed"}}}}

  {on "shaken" {if not dead {if rand 0.3 {say "close_one"}}}}
  {on "wounded" {say "hit"} {tags add "wounded"}}
  {on "killed"
    {if not dead
      {die}
      {say "death"}
      {able select 0 talk 0 examine 1}
      {ani_play "collapse"}
      ; A corpse stops nobody.
      {volumes disable obstacle visible contact}}}
  {on "crushed" {hide 1}}
  {on "blown_apart" {call "killed"} {spawn "blood_big" noposition} {delete}}

  ; The game raises these.
  {on "fire" {start_sound "shot.rifle"}}
  {on "reload" {ani_play "reload"}}
  {on "grenade" {say "grenade"}}

  {on board in {able select 0}}
  {on board out {if not dead {able select 1}}}}
