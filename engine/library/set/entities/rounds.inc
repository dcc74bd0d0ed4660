; Rounds. Penetration is in millimetres of steel, by metres flown. A blast's energy stands for its
; splinters too, so it is more than the weight of its filling.

{round "pistol" {tags "bullet pistol"} {calibre 9}    {speed 360} {penetration {0 2.5} {100 1}}}
{round "smg"    {tags "bullet smg"}    {calibre 9}    {speed 420} {penetration {0 3} {200 1}}   {spread {0 0} {100 0.8}}}
{round "rifle"  {tags "bullet rifle"}  {calibre 7.92} {speed 760} {penetration {0 8} {800 3}}   {spread {0 0} {1000 1}}}
{round "mgun"   {tags "bullet mgun"}   {calibre 7.92} {speed 760} {penetration {0 8} {800 3}}   {spread {0 0} {1000 4}}}

{round "ap_45" {tags "shell ap"} {calibre 45} {speed 760} {gravity 9.81} {mass 1.4}
  {penetration {100 55} {500 43} {1000 32}} {spread {0 0} {1000 0.9}}}
{round "ap_75" {tags "shell ap big"} {calibre 75} {speed 790} {gravity 9.81} {mass 6.8}
  {penetration {100 130} {500 118} {1500 90}} {spread {0 0} {1000 0.7}}}

; A fuse bursts the shell on the first plate that takes that many millimetres from it.
{round "he_75" {tags "shell fg"} {calibre 75} {speed 550} {gravity 9.81} {mass 5.7}
  {penetration 12} {fuse 1} {blastwave c4 2 r0 1.5 r1 9} {spread {0 0} {1000 1.2}}}
{round "he_122" {tags "shell fg big"} {calibre 122} {speed 500} {gravity 9.81} {mass 22}
  {penetration 25} {fuse 1} {blastwave c4 7 r0 2.5 r1 14}}
{round "mortar_81" {tags "shell fg mortar"} {calibre 81} {speed 170} {gravity 9.81} {mass 3.5}
  {penetration 5} {fuse 0.5} {blastwave c4 1.5 r0 2 r1 10}}

; A shaped charge bursts on the plate, and its jet does the piercing.
{round "rocket" {tags "shell cumulative"} {calibre 60} {speed 80} {gravity 9.81} {mass 1.6}
  {penetration 1} {fuse 0.5} {blastwave c4 0.5 r0 0.5 r1 4} {jet penetration 110 reach 2.5}}

{round "grenade"      {tags "grenade fg"} {speed 18} {gravity 9.81} {mass 0.6} {blastwave c4 0.8 r0 2.5 r1 7}}
{round "molotov"      {tags "grenade"}    {speed 15} {gravity 9.81} {mass 1}   {fire radius 2.5 heating 4 time 10}}
{round "satchel"      {tags "charge fg"}  {speed 10} {gravity 9.81} {mass 10}  {blastwave c4 16 r0 1 r1 4} {blastwave c4 1.5 r0 5 r1 14}}
{round "tank_mine"    {tags "mine fg"}    {mass 9} {blastwave c4 6 r0 1 r1 6}}
{round "tread_charge" {tags "mine fg"}    {mass 1} {blastwave c4 0.7 r0 0.8 r1 4}}
