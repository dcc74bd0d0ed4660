; Things that go off. {item} names the round whose effects `stuff_detonate` sets off.

{entity "fuel_barrel"
  {props "steel"}
  {mass 180} {filling "fuel" 200}
  {bone "body" {position 0 0 0.44}}
  {volume "body" {bone "body"} {cylinder 0.29 0.88} {thickness 1}}}

{entity "grenade"
  {props "ordnance"}
  {mass 0.6} {item "grenade"}
  {volume "body" {box 0.09 0.06 0.06} {position 0 0 0.03} {thickness 2}}}

; A mine lies level with the ground, so nothing bumps into it.
(define "_mine_volumes"
  {volume "body" {cylinder %radius 0.08} {position 0 0 0.02} {thickness 1} {able clear {bullet} {blast}}}
  {volume "trigger" {cylinder %radius 0.2} {position 0 0 0.1} {able clear {overlap}}})

{entity "mine" {props "ordnance"} {item "tank_mine"} ("_mine_volumes" radius(0.18))}
{entity "ap_mine" {props "ordnance" "mine" "antipersonnel"} {item "tread_charge"} ("_mine_volumes" radius(0.08))}
