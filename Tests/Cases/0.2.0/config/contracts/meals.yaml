# yaml-language-server: $schema=../editor/contract.schema.json
#
# TheMealDB sends each meal as one flat record, with strIngredient1 to 20 and strMeasure1 to 20 among some fifty keys.
# This contract describes what the app gets instead, and says where each part comes from.
type: object
required: [meals]
# Only the declared members stay.
x-winnow: {pick: true}

properties:
  meals:
    type: array
    items: {$ref: "#/$defs/meal"}
    # The API sends null for "no results".
    default: []
    x-winnow: {onInvalid: default}

$defs:
  meal:
    type: object
    required: [id, name, instructions, ingredients]
    x-winnow: {pick: true}
    properties:
      id: {type: string, minLength: 1, x-winnow: {from: idMeal}}
      name: {type: string, minLength: 1, x-winnow: {from: strMeal, text: line}}
      instructions: {type: string, minLength: 1, x-winnow: {from: strInstructions, text: multiline}}
      thumb: {type: string, x-winnow: {from: strMealThumb, url: {schemes: [http, https]}}}
      ingredients:
        type: array
        items: {$ref: "#/$defs/ingredient"}
        x-winnow:
          # One item for each number. A slot whose keys are all blank or null is skipped.
          gather: {id: "{n}", name: "strIngredient{n}", measure: "strMeasure{n}"}
          # A list that loses all of five or more items would fail, and take its meal along.
          maxRejected: 100%

  ingredient:
    type: object
    required: [id, name, measure]
    properties:
      id: {type: integer}
      name: {type: string, minLength: 1, x-winnow: {text: line}}
      measure: {type: string, minLength: 1, x-winnow: {text: line}}
