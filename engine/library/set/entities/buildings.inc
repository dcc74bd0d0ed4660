; Cover and houses. Walls face along X and run along Y. A thickness is the steel that would stop as much.

; Three metres of chest-high sandbags.
(define "_bags" {volume "bags" {box 0.6 1 1.3} {position 0 %0 0.65} {thickness 24}})
{entity "sandbags"
  {props "sand" "sandbag" "construction"}
  ("_bags" args -1) ("_bags" args 0) ("_bags" args 1)}

; Four metres of wall, in panels that are knocked out one by one.
(define "_panel" {volume "panel" {box %depth 1 2.4} {position 0 %y 1.2} {thickness %mm} {material "%of"}})
(define "_panels"
  ("_panel" y(-1.5) depth(%depth) mm(%mm) of(%of)) ("_panel" y(-0.5) depth(%depth) mm(%mm) of(%of))
  ("_panel" y(0.5) depth(%depth) mm(%mm) of(%of)) ("_panel" y(1.5) depth(%depth) mm(%mm) of(%of)))
{entity "brick_wall" {props "brick" "construction"} ("_panels" depth(0.25) mm(20) of(brick))}
{entity "concrete_wall" {props "concrete" "construction"} ("_panels" depth(0.5) mm(60) of(concrete))}

{entity "wooden_crate"
  {props "wood" "construction"}
  {mass 30}
  {volume "body" {box 1 0.7 0.6} {position 0 0 0.3} {thickness 0.5}}}

; Eight metres by six. One macro lays the walls of all three looks, at the height of each.
(define "_wall"
  {component "%name" {tags "wall"}}
  {volume "%name" {box %size %height} {position %at (/ %height 2)} {tags "wall"} {thickness 24}})
(define "_walls"
  {volume defaultmaterial "brick"}
  ("_wall" name(front) size(0.3 6) at(3.85 0) height(%height))
  ("_wall" name(back) size(0.3 6) at(-3.85 0) height(%height))
  ("_wall" name(left) size(7.4 0.3) at(0 2.85) height(%height))
  ("_wall" name(right) size(7.4 0.3) at(0 -2.85) height(%height)))

{entity "house"
  {props "brick" "building"}
  {component "body"}
  ("_walls" height(3))
  {bone "roof" {position 0 0 3}}
  {volume "roof" {bone "roof"} {box 8 6 0.2} {position 0 0 0.1} {thickness 3} {material "wood"} {density 0.5}}
  {area "inside" {from -4 -3} {to 4 3}}}
{entity "house_x" ("_walls" height(1.6))}
{entity "house_xx" ("_walls" height(0.4))}
