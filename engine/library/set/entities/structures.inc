; Structures. Each volume is a box that `bricks` or `panels` lays in blocks of about that size.

; Four metres of wall, facing along X.
{entity "masonry_wall"
  {props "brick" "masonry"}
  {structure}
  {volume "brick" {box 0.25 4 2.4} {position 0 0 1.2} {bricks 0.25 0.5 0.3} {thickness 20} {material "brick"}}}

; Two storeys on eight metres by six, with the door toward +X. A storey is three bands: under the
; windows, between them, and over them.
(define "_band" {volume "%name" {box %size %height} {position %at (+ %from (/ %height 2))} {bricks 0.9 0.9 0.45} {tags "wall"} {thickness 24}})
(define "_side_walls"
  ("_band" name(left_%storey) size(7.4 0.3) at(0 2.85) from(%floor) height(2.7))
  ("_band" name(right_%storey) size(7.4 0.3) at(0 -2.85) from(%floor) height(2.7)))
(define "_pier" ("_band" name(%name) size(0.3 %width) at(%x %y) from((+ %floor 0.9)) height(1.35)))
(define "_windows"
  ("_pier" name(%name_pier_a) x(%x) y(-2.55) width(0.9) floor(%floor))
  ("_pier" name(%name_pier_b) x(%x) y(0) width(1.8) floor(%floor))
  ("_pier" name(%name_pier_c) x(%x) y(2.55) width(0.9) floor(%floor))
  ("_band" name(%name_lintel) size(0.3 6) at(%x 0) from((+ %floor 2.25)) height(0.45)))
(define "_facade"
  ("_band" name(%name_sill) size(0.3 6) at(%x 0) from(%floor) height(0.9))
  ("_windows" name(%name) x(%x) floor(%floor)))
; Joists and boards weigh a fraction of what brick does.
(define "_deck" {volume "%name" {box 8 6 0.3} {position 0 0 %z} {panels 1.34 3 0.3} {thickness 3} {material "wood"} {density 0.15}})

{entity "town_house"
  {props "brick" "masonry"}
  {structure}
  {volume defaultmaterial "brick"}
  ("_side_walls" storey(lower) floor(0))
  ("_facade" name(back_lower) x(-3.85) floor(0))
  ; The door is a window that goes down to the ground.
  ("_band" name(door_post) size(0.3 0.9) at(3.85 -2.55) from(0) height(0.9))
  ("_band" name(front_lower_sill) size(0.3 3.9) at(3.85 1.05) from(0) height(0.9))
  ("_windows" name(front_lower) x(3.85) floor(0))
  ("_deck" name(floor) z(2.85))
  ("_side_walls" storey(upper) floor(3))
  ("_facade" name(back_upper) x(-3.85) floor(3))
  ("_facade" name(front_upper) x(3.85) floor(3))
  ("_deck" name(roof) z(5.85))}

; Thirty metres along X on two piers, with its road at z = 0. It spans a cutting five metres deep and
; 26 wide, and its ends are tied to the banks.
(define "_bridge_pier" {volume "%name" {box 1 3 4.2} {position %x 0 -2.9} {panels 1 1 0.84} {tags "pier"} {thickness 120}})
{entity "bridge"
  {props "concrete" "masonry"}
  {structure}
  {volume defaultmaterial "concrete"}
  {volume "abutment" {box 3 4 0.8} {position -13.5 0 -0.4} {anchor} {thickness 200} {able {blast 0}}}
  {volume "abutment" {box 3 4 0.8} {position 13.5 0 -0.4} {anchor} {thickness 200} {able {blast 0}}}
  {volume "deck" {box 24 4 0.8} {position 0 0 -0.4} {panels 2 2 0.8} {thickness 100}}
  ("_bridge_pier" name(west_pier) x(-4))
  ("_bridge_pier" name(east_pier) x(4))}
