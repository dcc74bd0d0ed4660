(define "_stand" {bone "body" {position 0 0 1.2} {rotation 0 0 0}} {bone "legs" {position 0 0 0.44} {rotation 0 0 0}} {bone "head" {position 0 0 0.46}})
(define "_squat" {bone "body" {position 0.05 0 0.69} {rotation 0 10 0}} {bone "legs" {position -0.05 0 0.275} {rotation 0 70 0}} {bone "head" {position 0 0 0.46}})
(define "_lie" {bone "body" {position 0.31 0 0.14} {rotation 0 90 0}} {bone "legs" {position -0.45 0 0.13} {rotation 0 90 0}} {bone "head" {position -0.1 0 0.45}})
(define "_lie_dead" {bone "body" {position 0.31 0 0.14} {rotation 0 90 0}} {bone "legs" {position -0.45 0 0.13} {rotation 0 90 0}} {bone "head" {position 0.02 0 0.46}})

; A man of 1.78 m. He is 1.26 m tall as he squats, and 0.36 m as he lies. He is at hand under every dialect, and fills the
; seats of vehicles.
{entity "soldier"
  {props "flesh" "human"}
  {mass 75} {health 100} {upright}
  {able "creature" "crew" "repair" "drop" "talk" "select"}
  {bone "body" {position 0 0 1.2}
    {bone "head" {position 0 0 0.46}}
    {bone "handl" {position 0.1 0.3 -0.2}}
    {bone "handr" {position 0.1 -0.3 -0.2}}}
  {bone "legs" {position 0 0 0.44}}
  {volume "head" {bone "head"} {sphere 0.12} {thickness 1.5}}
  {volume "body" {bone "body"} {box 0.28 0.48 0.68} {thickness 2}}
  {volume "legs" {bone "legs"} {box 0.26 0.38 0.88} {thickness 2}}
  {pose "squatting" ("_squat")}
  {pose "lying" ("_lie")}
  {animation "stand_die" 0.6 {key 0 ("_stand")} {key 0.35 ("_squat")} {key 0.6 ("_lie_dead")}}
  {animation "squat_die" 0.3 {key 0 ("_squat")} {key 0.3 ("_lie_dead")}}
  {animation "lie_die" 0.1 {key 0 ("_lie")} {key 0.1 ("_lie_dead")}}}
