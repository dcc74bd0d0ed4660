; Animals.

{"animal"
  {inflammation_time 1}
  {on spawn {link_sound "voice" "animal.call"}}
  ; The game raises "idle" when the animal has nothing to do.
  {on "idle" {if not dead {if rand 0.3 {play_sound "voice"} else {ani_play "graze"}}}}

  {on bullet_hit
    {health_damage_pierce "startled" "hurt" "killed" "blown_apart"
      {"shell" 1500} {"rifle" 90} {"mgun" 90} {"smg" 35} {"pistol" 30}}}
  {on blast_hit
    {health_damage_blast "startled" "hurt" "killed" "blown_apart" {0.05 0} {0.6 120} {3 450} {8 1200}}}
  {on contact {if effector "vehicle" {if min_speed 12 {health_damage_crush "killed" ""}}}}
  {on "burn" {if not burned {burn time 8} {delay 3 {call "killed"}}}}

  {on "startled" {if not dead {ani_play "bolt"}}}
  {on "hurt" {play_sound "voice"} {ani_play "bolt"}}
  {on "killed"
    {if not dead
      {die}
      {stop_sound "voice"}
      {ani_play "collapse"}
      {volumes disable obstacle contact}}}
  {on "blown_apart" {call "killed"} {spawn "blood_big" noposition} {delete}}}
