; A lamp notes what comes to it. "1" to "3" count its triggers.
{patterns {"lamp"
  {on trigger {set "lit"} {if "2" {set "3"} else "1" {set "2"} else {set "1"}}}
  {on untrigger {set "lit" 0} {set "put out"}}}}
{entity "lamp"}
{entity "crate" {mass 20} {volume "body" {box 0.5 0.5 0.5} {position 0 0 0.25}}}
{entity "hero" {props "player"} {mass 70} {upright} {health 100} {volume "body" {box 0.5 0.5 1.8} {position 0 0 0.9}}}
(define "lamp" {place "%0" "lamp"})
