#!/usr/bin/env bash
# Rebuilds the shipped models: exports/rebuild.sh DATA, where DATA holds deepherb/, dimpsar_leaf/
# and dimpsar_plant/. Start it again after an interruption and it resumes.
set -euo pipefail
data=${1:?name the folder that holds the three sets}
exports=$(dirname "$0")
runs=$exports/../runs
held_out=--test_list=$exports/test_photos.txt

[ -e "$runs/locator.npz" ] || herbify locator "$held_out" --out="$runs/locator.npz" \
  --leaves="$data/deepherb,$data/dimpsar_leaf" --plants="$data/dimpsar_plant"
cp "$runs/locator.npz" "$exports/weights/"

train() {
  herbify train "$held_out" --recipe=thorough --cache="$runs/cache" \
    --data="$data/deepherb,$data/dimpsar_leaf,$data/dimpsar_plant" "$@"
}

# Each run starts from the one before and is given more, so none has seen what it is scored on.
train --out="$runs/untaught" --cnn_epochs=14 --leave_out="Ficus auriculata,Syzygium jambos,\
Tinospora cordifolia,Eclipta prostrata,Lawsonia inermis,Morinda citrifolia"
train --out="$runs/measured" --warm_start="$runs/untaught"
train --out="$runs/shipped" --warm_start="$runs/measured" --train_on_test \
  --cnn_epochs=4 --cnn_learning_rate=0.0002

cp "$runs"/shipped/export/*.tflite "$exports/"
cp "$runs"/shipped/weights/* "$exports/weights/"
