; Vehicles face along X. A seat on a bone is in the open, where its occupant can be hit; one without is
; inside. The volumes inside a hull take only rounds, which get there if they have pierced it.

(define "_inner" {able clear {bullet}} {density 0})

(define "_wheel"
  {bone "%name" {position %at}}
  {component "%name" {tags "wheel" "mover"}}
  {volume "%name" {bone "%name"} {cylinder %radius %width} {rotation 0 0 90} {tags "wheel"} {thickness 1}})

; An open field car.
{entity "car"
  {props "steel" "vehicle" "wheeled"}
  {mass 1200} {chassis "wheel"} {filling "fuel" 55}
  {able "select" "examine"}
  {animation "roll" 1}
  {bone "engine" {position 1.2 0 0.75}}
  {bone "seat_left" {position 0 0.4 0.1}}
  {bone "seat_right" {position 0 -0.4 0.1}}
  {component "body"}
  {component "engine" {able work repair break_by_pierce}}
  {volume "body" {box 3.6 1.3 0.65} {position 0 0 0.7} {thickness 1.5}}
  {volume "engine" {bone "engine"} {box 0.8 0.6 0.45} {thickness 4} ("_inner")}
  {volume "fuel" {box 0.4 0.9 0.3} {position -1.4 0 0.65} {thickness 1} ("_inner")}
  ("_wheel" name(wheel_fl) at(1.15 0.76 0.38) radius(0.38) width(0.2))
  ("_wheel" name(wheel_fr) at(1.15 -0.76 0.38) radius(0.38) width(0.2))
  ("_wheel" name(wheel_rl) at(-1.15 0.76 0.38) radius(0.38) width(0.2))
  ("_wheel" name(wheel_rr) at(-1.15 -0.76 0.38) radius(0.38) width(0.2))
  {seat "driver" {bone "seat_left"}}
  {seat "passenger" {bone "seat_right"} {group "passengers"}}}

{entity "truck"
  {props "steel" "vehicle" "wheeled" "car"}
  {mass 4500} {chassis "wheel"} {filling "fuel" 120}
  {able "select" "examine"}
  {animation "roll" 1}
  {bone "engine" {position 2.5 0 1.1}}
  {component "body"}
  {component "engine" {able work repair break_by_pierce}}
  {volume "body" {box 1.4 2 1.6} {position 1.3 0 1.5} {thickness 2}}
  {volume "bed" {box 3.6 2.2 1} {position -1.3 0 1.3} {thickness 3} {component "body"} {density 0.5}}
  {volume "engine" {bone "engine"} {box 1 1.3 0.8} {thickness 4}}
  ("_wheel" name(wheel_fl) at(2.2 0.95 0.48) radius(0.48) width(0.3))
  ("_wheel" name(wheel_fr) at(2.2 -0.95 0.48) radius(0.48) width(0.3))
  ("_wheel" name(wheel_rl) at(-1.8 0.95 0.48) radius(0.48) width(0.3))
  ("_wheel" name(wheel_rr) at(-1.8 -0.95 0.48) radius(0.48) width(0.3))
  {seat "driver"} {seat "passenger" {group "passengers"}}}

{entity "motorcycle"
  {props "steel" "vehicle" "wheeled" "moto"}
  {mass 200} {upright} {chassis "wheel"} {filling "fuel" 14}
  {able "select"}
  {animation "roll" 1}
  {bone "engine" {position 0.1 0 0.42}}
  {bone "saddle" {position -0.35 0 0.05}}
  {component "body"}
  {component "engine" {able work repair break_by_pierce}}
  {volume "body" {box 1.2 0.25 0.15} {position -0.1 0 0.68} {thickness 1}}
  {volume "engine" {bone "engine"} {box 0.45 0.4 0.35} {thickness 4}}
  {volume "fuel" {box 0.45 0.25 0.2} {position 0.2 0 0.86} {thickness 1}}
  ("_wheel" name(wheel_front) at(0.72 0 0.33) radius(0.33) width(0.12))
  ("_wheel" name(wheel_rear) at(-0.72 0 0.33) radius(0.33) width(0.12))
  {seat "driver" {bone "saddle"}}}

(define "_track"
  {component "%name" {tags "track" "mover"} {able work repair break_by_pierce}}
  {volume "%name" {box 5.6 0.5 0.8} {position 0 %y 0.4} {tags "track"} {thickness 18}})

; A medium tank of 1943. Its thicknesses stand for the slope of its plates too.
{entity "tank"
  {props "steel" "vehicle"}
  {mass 28000} {chassis "track"} {filling "fuel" 500}
  {able "select" "examine"}
  {carries "he_75" 40} {carries "ap_75" 35}
  {animation "roll" 1}
  {bone "engine" {position -1.9 0 1.05}}
  {bone "turret" {position 0.4 0 1.6} {speed 24}
    {bone "gun" {position 1 0 0.4} {limits -8 25} {speed 8}
      {bone "muzzle" {position 2.6 0 0}}}}
  {component "body"}
  {component "engine" {able work repair break_by_pierce}}
  {component "turret"}
  {component "gun" {able work repair break_by_pierce}}
  {volume "hull" {component "body"} {box 5.8 2.4 1.15} {position 0 0 1.025}
    {thickness 45 {front 90} {rear 40} {top 20} {bottom 20}}}
  ; allow(no-armor) Its floor is open to the hull.
  {volume "turret" {bone "turret"} {cylinder 1 0.8} {position 0 0 0.4} {thickness 52 {front 80} {top 20} {bottom 0}}}
  {volume "gun" {bone "gun"} {cylinder 0.07 2.6} {position 1.3 0 0} {rotation 0 90 0} {thickness 30}
    {able {obstacle 0} {visible 0} {contact 0}}}
  {volume "engine" {bone "engine"} {box 1.5 1.4 0.85} {thickness 10} ("_inner")}
  {volume "fuel" {box 0.4 2.1 0.8} {position -0.85 0 1.05} {thickness 2} ("_inner")}
  {volume "ammo" {box 1.3 1.9 0.45} {position 0.3 0 0.8} {thickness 2} ("_inner")}
  ("_track" name(track_left) y(1.25))
  ("_track" name(track_right) y(-1.25))
  {seat "driver"} {seat "gunner"} {seat "loader"} {seat "commander"}}
