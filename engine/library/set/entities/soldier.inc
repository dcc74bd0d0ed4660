; A man of 1.78 m. He is at hand under every dialect, and fills the seats of vehicles.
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
  {volume "legs" {bone "legs"} {box 0.26 0.38 0.88} {thickness 2}}}
