; About the size of a pony.
{entity "animal"
  {props "flesh"}
  {mass 250} {health 150} {upright}
  {able "creature"}
  {animation "graze" 4} {animation "bolt" 1} {animation "collapse" 1.5}
  {volume "body" {box 1.5 0.55 0.65} {position 0 0 0.95} {thickness 3}}
  {volume "head" {box 0.5 0.22 0.3} {position 0.95 0 1.35} {thickness 2}}
  {volume "legs" {box 1.2 0.4 0.62} {position 0 0 0.31} {thickness 1} {density 0.2}}}

; The crown hides what is behind it, and stops nothing.
{entity "tree"
  {props "wood" "pillar"}
  {mass 600} {frozen}
  {animation "sway" 5}
  {volume "trunk" {cylinder 0.2 6} {position 0 0 3} {thickness 6}}
  {volume "crown" {sphere 2} {position 0 0 6.5} {density 0.004} {able clear {visible} {bullet} {contact_ground}}}}
