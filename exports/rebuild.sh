#!/usr/bin/env bash
# Rebuilds the shipped models: exports/rebuild.sh DATA, where DATA holds deepherb/, dimpsar_leaf/,
# dimpsar_plant/, philmedic/ and strangers/tune/. After an interruption it resumes.
set -euo pipefail
data=${1:?name the folder that holds the five sets}
exports=$(dirname "$0")
runs=$exports/../runs
held_out=--test_list=$exports/test_photos.txt
leaves=$data/deepherb,$data/dimpsar_leaf
export HERBIFY_CACHE=$runs/cache

[ -e "$runs/locator.npz" ] || herbify locator "$held_out" --out="$runs/locator.npz" \
  --leaves="$leaves,$data/philmedic" --plants="$data/dimpsar_plant"
cp "$runs/locator.npz" "$exports/weights/"
python -m herbify_tf.training.text_features "$exports/weights/text_vectors.npz"

herbify train "$held_out" --data="$leaves,$data/dimpsar_plant,$data/philmedic" \
  --calibration_data="$data/strangers/tune" --catalogue --large_vit=siglip2_large \
  --views=2 --extra_views=8 --cnn_epochs=14 --out="$runs/shipped"

cp "$runs"/shipped/export/{ensemble,light}.tflite "$exports/"
cp "$runs"/shipped/weights/* "$exports/weights/"
